#include "samples/formats/document.hpp"

#include <nlohmann/json.hpp>

#include "features/base/files.hpp"

namespace cascade {

constexpr size_t documentStartBytes = 256 << 10;

std::string Document::originOf(const TextLine& line) const {
  return fmt::format("{}, line {}", path_.string(), line.number);
}

const std::string& Document::start() {
  if (!start_) start_ = readFileStart(path_, std::min(documentStartBytes, file_size(path_)));
  return *start_;
}

const std::vector<TextLine>& Document::firstLines() {
  if (firstLines_) return *firstLines_;
  std::vector<TextLine>& lines = firstLines_.emplace();
  if (hasExtension(path_, ".xml .json .yaml .yml") || start().find('\0') != std::string::npos) return lines;
  lines = contentLines(start());
  const bool lastIsCut = start().size() == documentStartBytes && lines.size() > 1;
  constexpr size_t mostLines = 1000;
  lines.resize(std::min(lines.size() - (lastIsCut ? 1 : 0), mostLines));
  return lines;
}

XmlElement Document::xml() {
  if (!xml_) xml_ = std::make_shared<XmlFile>(path_);
  return xml_->root();
}

const nlohmann::json& Document::json() {
  try {
    if (!json_)
      json_ = std::make_shared<nlohmann::json>(nlohmann::json::parse(readFile(path_, mostJsonBytes)));
  } catch (const nlohmann::json::exception& error) {
    throw Error("{} is not valid JSON: {}", path_.string(), shortened(error.what()));
  }
  return *json_;
}

}  // namespace cascade
