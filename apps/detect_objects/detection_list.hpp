#pragma once

#include "apps/detect_objects/detection_output.hpp"
#include "samples/io/output_guard.hpp"

namespace cascade {

enum class ListFormat : uint8_t { csv, json, info };

/// The results as one text: in `file` at the end or, if that is empty, on standard output as they come.
class DetectionList final : public DetectionOutput {
 public:
  /// A whole detector's CSV has a column of labels, and its scores more digits.
  DetectionList(ListFormat format, bool ofWholeDetector, const ImageSet& set,
                const std::filesystem::path& file, OutputGuard& guard);

  std::function<void()> take(const Picture& picture, std::span<const Detection> detections) override;
  void finish() override;

 private:
  std::string opening() const;
  std::string csvEntry(const Picture& picture, std::span<const Detection> detections) const;
  std::string jsonEntry(const Picture& picture, std::span<const Detection> detections) const;
  std::string infoEntry(const Picture& picture, std::span<const Detection> detections) const;
  void put(const std::string& text);

  ListFormat format_;
  bool ofWholeDetector_;
  const ImageSet& set_;
  std::optional<OutputFile> file_;
  std::string kept_;
  bool hasEntries_ = false;
};

/// `picture` as a file beside `list` would name it. Without a list, it stays as it is.
std::filesystem::path pathFrom(const std::optional<OutputFile>& list, const std::filesystem::path& picture);

}  // namespace cascade
