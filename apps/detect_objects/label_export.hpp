#pragma once

#include <map>

#include "apps/common/output_names.hpp"
#include "apps/detect_objects/detection_output.hpp"
#include "apps/detect_objects/label_texts.hpp"
#include "samples/io/output_guard.hpp"

namespace cascade {

enum class LabelFormat : uint8_t { coco, voc, yolo };

struct LabelRequest {
  LabelFormat format = LabelFormat::coco;
  std::filesystem::path output;  ///< a folder; for COCO's labels alone a file, or empty for standard output
  bool labelsOnly = false;       ///< the pictures stay where they are
  bool overwrites = false;
  std::vector<std::filesystem::path> operands;
  std::vector<std::filesystem::path> otherFolders;  ///< which get crops and drawn pictures
};

/// The detections as labels for people to correct: a data set with its pictures, or the label files alone.
/// docs/pre-labelling.md shows the layouts.
class LabelExport final : public DetectionOutput {
 public:
  /// Refuses at once if it would replace a file of the user's.
  LabelExport(LabelRequest request, const std::vector<std::string>& labels, const ImageSet& set,
              OutputGuard& guard);

  std::function<void()> take(const Picture& picture, std::span<const Detection> detections) override;
  void finish() override;

 private:
  void planDataSet();
  void planLabelsAlone();
  void planClassFiles(const std::vector<std::string>& labels);
  std::filesystem::path savePicture(const Picture& picture) const;
  std::string labelEnding() const { return request_.format == LabelFormat::voc ? ".xml" : ".txt"; }

  LabelRequest request_;
  const ImageSet& set_;
  OutputGuard& guard_;
  ClassList classes_;
  std::map<std::string, size_t> placeOfLabel_;
  std::filesystem::path pictureFolder_, labelFolder_;
  OutputNames names_;
  std::vector<std::filesystem::path> labelFiles_;  ///< of each entry, if its picture stays where it is
  std::vector<std::pair<OutputFile, std::string>> classFiles_;
  std::optional<OutputFile> index_;  ///< COCO's one file, or VOC's list of pictures
  std::vector<LabelledPicture> pictures_;
};

}  // namespace cascade
