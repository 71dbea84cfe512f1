#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "features/base/text.hpp"
#include "samples/io/xml_file.hpp"

namespace cascade {

/// A file that may hold annotations. It is parsed when first asked, so that all formats can look at it.
class Document {
 public:
  explicit Document(std::filesystem::path path, bool isNamed = false)
      : path_(std::move(path)), isNamed_(isNamed) {}

  const std::filesystem::path& path() const { return path_; }
  /// By the user, rather than found in a folder.
  bool isNamed() const { return isNamed_; }
  /// In lower case.
  std::string stem() const { return lowerCase(path_.stem().string()); }
  std::string originOf(const TextLine& line) const;

  /// Its first 256 KiB.
  const std::string& start();
  /// The first few whole lines with content. None unless it is plain text.
  const std::vector<TextLine>& firstLines();

  /// These two throw if the file is damaged.
  XmlElement xml();
  const nlohmann::json& json();
  bool isXmlWithRoot(std::string_view name) { return hasExtension(path_, ".xml") && xml().name() == name; }
  bool isJson() const { return hasExtension(path_, ".json"); }

  /// Frees what was read. There may be a hundred thousand documents.
  void forget() { *this = Document(path_, isNamed_); }

 private:
  std::filesystem::path path_;
  bool isNamed_;
  std::optional<std::string> start_;
  std::optional<std::vector<TextLine>> firstLines_;
  std::shared_ptr<XmlFile> xml_;
  std::shared_ptr<nlohmann::json> json_;
};

}  // namespace cascade
