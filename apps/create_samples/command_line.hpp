#pragma once

#include "apps/common/command_line.hpp"
#include "samples/distortion/sample_maker.hpp"

namespace cascade {

struct SamplesCommand : Command {
  /// Throws UsageError.
  explicit SamplesCommand(const std::vector<std::string>& words);

  std::filesystem::path info;
  std::vector<std::filesystem::path> objects;
  std::filesystem::path vec;
  std::filesystem::path backgrounds;
  std::vector<std::filesystem::path> merged;
  std::filesystem::path unpackInto;
  SampleRequest request;
  ScaleRange scales;
  bool show = false;
  double showScale = 4;
  ReadOptions reading;
  int maxImageSize = 0;
  std::vector<int> objectWidths;  ///< the least and the most, if given
};

/// The lines with which opencv_createsamples starts.
std::string classicHeader(const SamplesCommand& command);

}  // namespace cascade
