#pragma once

// OpenCV's XML storage, with errors that name the file and the element.

#include <filesystem>
#include <functional>
#include <opencv2/core/persistence.hpp>
#include <string>
#include <vector>

namespace cascade {

/// The text of a file whose one top-level element `fill` writes.
std::string xmlDocument(const std::string& root, const std::function<void(cv::FileStorage&)>& fill,
                        const std::string& typeName = {});

/// An element of an open file. Its accessors throw unless the child is there and of the right kind.
class XmlElement {
 public:
  XmlElement(const cv::FileNode& node, std::filesystem::path file) : node_(node), file_(std::move(file)) {}

  XmlElement child(const std::string& name) const;
  std::vector<XmlElement> items(const std::string& name) const;
  std::string text(const std::string& name) const;
  int integer(const std::string& name) const;
  double number(const std::string& name) const;
  std::vector<double> numbers(const std::string& name) const;

  [[noreturn]] void reject(const std::string& reason) const;

 private:
  cv::FileNode find(const std::string& name) const;
  double finite(const cv::FileNode& node, const std::string& name) const;

  cv::FileNode node_;
  std::filesystem::path file_;
};

class XmlFile {
 public:
  explicit XmlFile(const std::filesystem::path& path);

  /// Valid while this lives.
  XmlElement root() const { return {storage_.getFirstTopLevelNode(), path_}; }

 private:
  std::filesystem::path path_;
  cv::FileStorage storage_;
};

}  // namespace cascade
