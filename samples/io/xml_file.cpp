#include "samples/io/xml_file.hpp"

#include <algorithm>
#include <cmath>

#include "features/base/input_limits.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {

/// OpenCV's parser, which some of these files go on to, recurses without a limit.
class NestingLimit final : public pugi::xml_tree_walker {
 public:
  bool for_each(pugi::xml_node& /*node*/) override { return depth() < deepestNesting; }
};

}  // namespace

XmlFile::XmlFile(std::filesystem::path path) : path_(std::move(path)), lineStarts_{0} {
  const std::string bytes = readModelText(path_);
  for (size_t at = bytes.find('\n'); at != std::string::npos; at = bytes.find('\n', at + 1)) {
    lineStarts_.push_back(static_cast<ptrdiff_t>(at + 1));
  }
  const pugi::xml_parse_result result = document_.load_buffer(bytes.data(), bytes.size());
  if (NestingLimit check; !document_.traverse(check))
    throw PastLimit("{} is nested more than {} deep", path_.string(), deepestNesting);
  if (result) return;
  const std::string rootName = document_.document_element().name();
  // A power cut can leave a file of zeros.
  const bool looksLikeXml =
      bytes.find('<') < 8 || bytes.find_first_not_of(std::string_view(" \r\n\0", 4)) == std::string::npos;
  if (looksLikeXml && !trimmed(bytes).ends_with(fmt::format("</{}>", rootName))) {
    throw CutShort("{}: the file is cut short", originAt(result.offset));
  }
  throw Error("{}: not valid XML ({})", originAt(result.offset), result.description());
}

XmlElement XmlFile::storageRoot() const {
  const std::vector<XmlElement> elements = root().children();
  if (root().name() != "opencv_storage" || elements.empty())
    root().reject("this is not a file that OpenCV wrote");
  return elements.front();
}

std::string XmlFile::originAt(ptrdiff_t offset) const {
  return fmt::format("{}, line {}", path_.string(),
                     std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin());
}

std::string XmlElement::origin() const { return file_->originAt(node_.offset_debug()); }

void XmlElement::requireFormatVersion(int version) const {
  if (const int found = integer("formatVersion"); found != version)
    reject(fmt::format("it has format version {}, and this release reads version {}", found, version));
}

void XmlElement::reject(const std::string& reason) const { throw Error("{}: {}", origin(), reason); }

bool XmlElement::has(const char* name) const {
  return !node_.child(name).empty() || !node_.attribute(name).empty();
}

XmlElement XmlElement::child(const char* name) const {
  if (node_.child(name).empty())
    reject(fmt::format("<{}> is missing from <{}>", name, shortened(node_.name())));
  return {node_.child(name), *file_};
}

std::vector<XmlElement> XmlElement::children(const char* name) const {
  std::vector<XmlElement> elements;
  for (const pugi::xml_node node : node_.children()) {
    if (node.type() == pugi::node_element && (name == nullptr || std::string_view(name) == node.name()))
      elements.emplace_back(node, *file_);
  }
  return elements;
}

XmlElement XmlElement::holderOf(const char* name) const {
  return name == nullptr || !node_.attribute(name).empty() ? *this : child(name);
}

std::string XmlElement::text(const char* name) const {
  if (name != nullptr && !node_.attribute(name).empty())
    return std::string(trimmed(node_.attribute(name).value()));
  std::string joined;
  for (const pugi::xml_node part : holderOf(name).node_.children()) joined.append(part.value()).append(" ");
  const std::string_view text = trimmed(joined);
  // OpenCV quotes text that could be taken for a number.
  return std::string(
      text.size() >= 2 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text);
}

std::vector<double> XmlElement::numbers(const char* name) const {
  const std::string words = text(name);
  std::vector<double> values;
  for (const std::string_view word : splitWords(words, " \t\r\n,;")) {
    const std::optional<double> value = numberIn(word);
    if (!value)
      holderOf(name).reject(fmt::format("\"{}\" in {} is not a number", shortened(word),
                                        name == nullptr ? node_.name() : name));
    values.push_back(*value);
  }
  return values;
}

double XmlElement::number(const char* name) const {
  const std::vector<double> values = numbers(name);
  if (values.size() != 1) {
    holderOf(name).reject(fmt::format("{} should be one number, not \"{}\"",
                                      name == nullptr ? node_.name() : name, shortened(text(name))));
  }
  return values[0];
}

int XmlElement::integer(const char* name) const {
  const double value = number(name);
  if (value != std::floor(value) || std::abs(value) > INT32_MAX)
    holderOf(name).reject(fmt::format("{} cannot be {}", name, value));
  return static_cast<int>(value);
}

}  // namespace cascade
