#pragma once

#include <functional>
#include <opencv2/core.hpp>
#include <string>

namespace cascade {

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
