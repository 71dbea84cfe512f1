#pragma once

// The kinds of file that the programs write, and how one of each is known again.

#include <filesystem>
#include <string_view>

namespace cascade {

struct OutputKind {
  std::string_view name;  ///< for messages, and stored in each file's mark
  /// Whether the content shows that the file is such an output. Null where a user's own file looks the same.
  bool (*isShownBy)(const std::filesystem::path&) = nullptr;
  const OutputKind* alsoReplaces = nullptr;
  /// Users correct such files by hand. So an edit anywhere counts, and an empty one says "no objects".
  bool holdsLabels = false;
};

inline constexpr const char* csvHeadOfBoxes = "image,x,y,width,height,score\n";
inline constexpr const char* csvHeadOfLabelledBoxes = "image,x,y,width,height,score,label\n";

namespace outputs {

extern const OutputKind detections;
extern const OutputKind crop;
extern const OutputKind drawnPicture;
extern const OutputKind drawnVideo;
extern const OutputKind labels;
extern const OutputKind labelledPicture;  ///< the copy that goes with its labels
extern const OutputKind imageFeatures;
extern const OutputKind madePicture;
extern const OutputKind samples;
extern const OutputKind mergedSamples;
extern const OutputKind samplesAmongTheirParts;  ///< merged, in a folder that is merged
extern const OutputKind sampleList;  ///< the info list beside the pictures that create-samples makes
extern const OutputKind contactSheet;
extern const OutputKind convertedCascade;
extern const OutputKind hogModel;
extern const OutputKind figures;
extern const OutputKind report;
extern const OutputKind tuning;
extern const OutputKind textLog;
extern const OutputKind jsonLog;

}  // namespace outputs
}  // namespace cascade
