#pragma once

// Detections in the formats of labelling tools.

#include <filesystem>
#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

namespace cascade {

struct LabelledPicture {
  struct Object {
    cv::Rect box;
    double score = 0;
    size_t label = 0;  ///< its place among the classes
  };

  std::filesystem::path name;  ///< as the labels call it
  std::string folder;          ///< the name of the one that holds it
  cv::Size size;
  int channels = 0;
  std::vector<Object> objects = {};
};

using ClassList = std::vector<std::string>;

std::string cocoText(std::span<const LabelledPicture> pictures, const ClassList& classes);
std::string vocText(const LabelledPicture& picture, const ClassList& classes);
/// Without scores, since trainers refuse a sixth number.
std::string yoloText(const LabelledPicture& picture);

/// A name a line, as in classes.txt.
std::string classesText(const ClassList& classes);
/// Ultralytics' data.yaml, for the pictures in `folder`.
std::string dataYamlText(const ClassList& classes, std::string_view folder);
/// CVAT's labelmap.txt. Empty if that cannot hold one of the names.
std::string labelMapText(const ClassList& classes);

}  // namespace cascade
