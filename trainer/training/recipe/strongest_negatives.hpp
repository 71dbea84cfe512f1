#pragma once

#include <span>

#include "samples/windows/image_store.hpp"
#include "trainer/backend/cascade_engines.hpp"
#include "trainer/training/folder/training_folder.hpp"

namespace cascade {

struct StrongNegative {
  std::string image;  ///< its file, or the frame of a video
  Rect box;           ///< in that image
  int windows = 0;
  cv::Mat picture;  ///< the box with some of its surroundings
};

/// The places in annotated backgrounds that look most like the object, the likeliest first. Late stages have
/// learnt to reject them, so they are judged by the longest part of the model that still passes enough
/// windows.
std::vector<StrongNegative> strongestNegatives(const FlatCascade& cascade,
                                               std::span<const ImageStore* const> stores,
                                               const CascadeEngines& engines,
                                               const std::stop_token& stop = {});

/// Writes a picture of them and a list to the training folder at `path`, and tells the user, unless there are
/// none.
void showStrongNegatives(std::span<const StrongNegative> negatives, const std::filesystem::path& path,
                         const Log& log);

}  // namespace cascade
