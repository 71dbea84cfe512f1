#pragma once

#include "apps/common/parsed_words.hpp"
#include "samples/distortion/sample_maker.hpp"
#include "samples/formats/read_dataset.hpp"

namespace cascade {

struct SamplesCommand {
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
  ReadSettings reading;
  int maxImageSize = 0;
  ParsedWords words;
};

/// Throws UsageError.
SamplesCommand parseSamplesCommand(const std::vector<std::string>& words);

/// The lines with which opencv_createsamples starts.
std::string classicHeader(const SamplesCommand& command);

}  // namespace cascade
