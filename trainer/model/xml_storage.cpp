#include "trainer/model/xml_storage.hpp"

#include <cmath>
#include <opencv2/core.hpp>

#include "samples/errors.hpp"
#include "samples/files.hpp"

namespace cascade {

std::string xmlDocument(const std::string& root, const std::function<void(cv::FileStorage&)>& fill,
                        const std::string& typeName) {
  cv::FileStorage storage(".xml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  storage.startWriteStruct(root, cv::FileNode::MAP, typeName);
  fill(storage);
  storage.endWriteStruct();
  return storage.releaseAndGetString();
}

XmlFile::XmlFile(const std::filesystem::path& path) : path_(path) {
  const std::string bytes = readFile(path);
  const auto damaged = [&] {
    return Error("{} is cut short, or is not XML as OpenCV writes it", path.string());
  };
  // OpenCV's parser can read past the end of a text that stops inside a tag.
  if (!trimmed(bytes).ends_with("</opencv_storage>")) throw damaged();
  try {
    storage_.open(bytes, cv::FileStorage::READ | cv::FileStorage::MEMORY);
  } catch (const cv::Exception&) {
    throw damaged();
  }
  if (!storage_.isOpened()) throw damaged();
}

void XmlElement::reject(const std::string& reason) const { throw Error("{}: {}", file_.string(), reason); }

cv::FileNode XmlElement::find(const std::string& name) const {
  if (!node_.isMap() || node_[name].empty()) reject(fmt::format("<{}> is missing", name));
  return node_[name];
}

double XmlElement::finite(const cv::FileNode& node, const std::string& name) const {
  if ((!node.isInt() && !node.isReal()) || !std::isfinite(node.real())) {
    reject(fmt::format("<{}> holds something that is not a number", name));
  }
  return node.real();
}

XmlElement XmlElement::child(const std::string& name) const { return {find(name), file_}; }

std::vector<XmlElement> XmlElement::items(const std::string& name) const {
  std::vector<XmlElement> elements;
  for (const cv::FileNode& item : find(name)) elements.emplace_back(item, file_);
  return elements;
}

std::string XmlElement::text(const std::string& name) const {
  if (!find(name).isString()) reject(fmt::format("<{}> is not text", name));
  return find(name).string();
}

int XmlElement::integer(const std::string& name) const {
  if (!find(name).isInt()) reject(fmt::format("<{}> is not a whole number", name));
  return static_cast<int>(find(name));
}

double XmlElement::number(const std::string& name) const { return finite(find(name), name); }

std::vector<double> XmlElement::numbers(const std::string& name) const {
  std::vector<double> values;
  for (const cv::FileNode& item : find(name)) values.push_back(finite(item, name));
  return values;
}

}  // namespace cascade
