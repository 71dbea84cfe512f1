#include "apps/detect_objects/label_export.hpp"

#include <opencv2/imgcodecs.hpp>

#include "apps/common/program.hpp"
#include "apps/detect_objects/detection_list.hpp"
#include "apps/detect_objects/label_places.hpp"
#include "apps/detect_objects/picture_saver.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/plain_text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Whether every tool sees in the file what the detector saw. Many ignore an EXIF tag, or need 8 bits.
bool isFitToCopy(const ImageEntry& entry, const Picture& picture) {
  if (picture.cutShort || !hasExtension(entry.file, ".jpg .jpeg .png")) return false;
  const cv::Mat stored = cv::imread(entry.file.string(), cv::IMREAD_UNCHANGED);
  return stored.size() == picture.pixels.size() && stored.type() == picture.pixels.type() &&
         cv::norm(stored, picture.pixels, cv::NORM_INF) == 0;
}

}  // namespace

LabelExport::LabelExport(LabelRequest request, const std::vector<std::string>& labels, const ImageSet& set,
                         OutputGuard& guard)
    : request_(std::move(request)), set_(set), guard_(guard) {
  if (!request_.labelsOnly) requireRoomForCopies(request_.output, set);
  planClassFiles(labels);
  request_.labelsOnly ? planLabelsAlone() : planDataSet();
  if (index_) index_->requireReplaceable();
}

void LabelExport::planClassFiles(const std::vector<std::string>& labels) {
  const fs::path& top = request_.output;
  for (const std::string& label : labels) classes_.push_back(plainText(label, " "));
  const ClassList own = classes_;
  // The labels that are there already would change their meaning with other numbers.
  const bool joins = request_.format == LabelFormat::yolo &&
                     joinClassesAt(top, request_.labelsOnly, request_.overwrites, classes_);
  for (size_t i = 0; i < labels.size(); ++i) placeOfLabel_[labels[i]] = placeAmong(classes_, own[i]);

  const auto plan = [&](const fs::path& file, const std::string& text) {
    if (text.empty() || (joins && isFile(file))) return;
    classFiles_.emplace_back(guard_.open(file, outputs::labels), text).first.requireReplaceable();
  };
  if (request_.format == LabelFormat::yolo) plan(top / "classes.txt", classesText(classes_));
  if (request_.labelsOnly) return;
  if (request_.format == LabelFormat::voc) plan(top / "labelmap.txt", labelMapText(classes_));
  if (request_.format != LabelFormat::yolo) return;
  plan(top / "labels/classes.txt", classesText(classes_));  // where labelImg looks
  plan(top / "data.yaml", dataYamlText(classes_, "images"));
}

void LabelExport::planDataSet() {
  const fs::path& top = request_.output;
  const bool isVoc = request_.format == LabelFormat::voc;
  pictureFolder_ = top / (isVoc ? "JPEGImages" : "images");
  for (const fs::path& folder : request_.otherFolders) {
    if (!folder.empty() && isInside(resolvedPath(folder) / "picture", resolvedPath(pictureFolder_)))
      throw UsageError("{} gets the pictures to label; give --crops and --draw other folders",
                       pictureFolder_.string());
  }
  names_ = OutputNames(set_, {pictureFolder_}, Naming::forLabelling);
  // How many frames a video has is not known yet, so the files that are there are asked.
  const auto requireReplaceableIn = [&](const fs::path& folder, const OutputKind& kind) {
    for (const fs::path& file : fs::directory_iterator(folder)) {
      if (names_.mayGive(file.stem().string())) guard_.openAmongMany(file, kind).requireReplaceable();
    }
  };
  if (request_.format == LabelFormat::coco) {
    index_ = guard_.open(top / "annotations/instances_default.json", outputs::labels);
  } else {
    labelFolder_ = top / (isVoc ? "Annotations" : "labels");
    makeWritableFolder(labelFolder_);
    requireReplaceableIn(labelFolder_, outputs::labels);
  }
  if (isVoc) index_ = guard_.open(top / "ImageSets/Main/default.txt", outputs::labels);
  requireReplaceableIn(pictureFolder_, outputs::labelledPicture);
}

void LabelExport::planLabelsAlone() {
  for (const ImageEntry& entry : set_.entries) {
    const std::string name = entry.file.string();
    if (kindOf(entry.file) == FileKind::video)
      throw UsageError(
          "labels alone cannot name the frames of {}. Give --output a folder, without --labels-only", name);
    if (request_.format != LabelFormat::yolo && (plainText(name, "") != name || name.find('\\') != name.npos))
      throw UsageError(
          "labels alone cannot spell the name of {}. Rename it, or give --output a folder, without "
          "--labels-only",
          name);
  }
  if (request_.format == LabelFormat::coco) {
    if (!request_.output.empty()) index_ = guard_.open(request_.output, outputs::labels);
    return;
  }
  makeWritableFolder(request_.output);
  labelFiles_ = labelFilesOf(set_, request_.operands, request_.output, labelEnding());
  for (const fs::path& file : labelFiles_) guard_.openAmongMany(file, outputs::labels).requireReplaceable();
}

fs::path LabelExport::savePicture(const Picture& picture) const {
  const ImageEntry& entry = set_.entries[picture.entry];
  const bool copies = isFitToCopy(entry, picture);
  const fs::path file = pictureFolder_ / (names_.stemOf(picture) + endingToSave(entry));
  guard_.openAmongMany(file, outputs::labelledPicture)
      .write(copies ? readFile(entry.file, mostImageFileBytes) : encodeImage(picture.pixels, file),
             Durability::unsynced);
  return file;
}

std::function<void()> LabelExport::take(const Picture& picture, std::span<const Detection> detections) {
  const fs::path file = request_.labelsOnly ? set_.entries[picture.entry].file : savePicture(picture);
  LabelledPicture labelled{
      request_.labelsOnly ? pathFrom(index_, file) : file.filename(),
      plainText(fs::absolute(file).lexically_normal().parent_path().filename().string(), "_"),
      picture.pixels.size(), picture.pixels.channels()};
  for (const Detection& found : detections)
    labelled.objects.push_back({found.box, found.score, placeOfLabel_.at(found.label)});
  if (request_.format == LabelFormat::coco) return [this, labelled] { pictures_.push_back(labelled); };

  const fs::path labelFile = request_.labelsOnly ? labelFiles_[picture.entry]
                                                 : labelFolder_ / (file.stem().string() + labelEnding());
  std::string text = request_.format == LabelFormat::voc ? vocText(labelled, classes_) : yoloText(labelled);
  labelled.objects = {};
  return [this, labelFile, labelled, text = std::move(text)] {
    // With the first label, so that a run that is cut short leaves no numbers without their names.
    for (const auto& [classFile, names] : std::exchange(classFiles_, {})) classFile.write(names);
    fs::create_directories(labelFile.parent_path());
    guard_.openAmongMany(labelFile, outputs::labels).write(text, Durability::unsynced);
    pictures_.push_back(labelled);
  };
}

void LabelExport::finish() {
  if (pictures_.empty()) return;
  if (request_.format == LabelFormat::coco) {
    const std::string text = cocoText(pictures_, classes_);
    index_ ? index_->write(text) : printResult(text);
  } else if (index_) {
    std::string stems;
    for (const LabelledPicture& picture : pictures_) stems += picture.name.stem().string() + "\n";
    index_->write(stems);
  }
}

}  // namespace cascade
