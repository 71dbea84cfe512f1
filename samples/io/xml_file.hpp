#pragma once

// Reading XML, with errors that name the file, the line and the cause, and writing OpenCV's kind.

#include <filesystem>
#include <functional>
#include <opencv2/core.hpp>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "features/base/errors.hpp"

namespace cascade {

/// A file that stops in the middle, as one does when its writer is killed.
class CutShort : public Error {
 public:
  using Error::Error;
};

class XmlFile;

/// Valid while its file lives. A name may be that of a child or of an attribute. The accessors throw unless
/// it is there and of the right kind.
class XmlElement {
 public:
  XmlElement(pugi::xml_node node, const XmlFile& file) : node_(node), file_(&file) {}

  std::string name() const { return node_.name(); }
  bool has(const char* name) const;
  XmlElement child(const char* name) const;
  /// All child elements, or those of one name.
  std::vector<XmlElement> children(const char* name = nullptr) const;

  /// These three read the element itself when `name` is null.
  std::string text(const char* name = nullptr) const;
  double number(const char* name = nullptr) const;
  std::vector<double> numbers(const char* name = nullptr) const;
  int integer(const char* name) const;

  std::string origin() const;
  /// Throws unless <formatVersion> is that one.
  void requireFormatVersion(int version) const;
  [[noreturn]] void reject(const std::string& reason) const;

 private:
  XmlElement holderOf(const char* name) const;

  pugi::xml_node node_;
  const XmlFile* file_;
};

class XmlFile {
 public:
  explicit XmlFile(std::filesystem::path path);

  XmlElement root() const { return {document_.document_element(), *this}; }
  /// The one element inside <opencv_storage>.
  XmlElement storageRoot() const;
  std::string originAt(ptrdiff_t offset) const;

 private:
  std::filesystem::path path_;
  std::vector<ptrdiff_t> lineStarts_;
  pugi::xml_document document_;
};

/// The text of a file of OpenCV's XML storage, whose one top-level element `fill` writes.
inline std::string xmlDocument(const std::string& root, const std::function<void(cv::FileStorage&)>& fill,
                               const std::string& typeName = {}) {
  cv::FileStorage storage(".xml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  storage.startWriteStruct(root, cv::FileNode::MAP, typeName);
  fill(storage);
  storage.endWriteStruct();
  return storage.releaseAndGetString();
}

}  // namespace cascade
