#include "trainer/training/options/field_tables.hpp"

#include "features/base/opencv_view.hpp"
#include "features/hog/hog_plan.hpp"

namespace cascade {
namespace {

Fields checkFields(CheckOptions& options) {
  return {
      field("robustness", options.robustness, "Also measure on blurred and sharpened images"),
      field("hog", options.hog, "Ask HOG, trained from `positives` and `negatives`, for a second opinion"),
      field("hog_model", options.hogModel, "Ask this saved HOG detector instead").reads("FILE"),
      field("save_hog", options.saveHog, "Save the HOG detector, for cv::HOGDescriptor and detect-objects")
          .writes("FILE"),
      field("leakage", options.leakage, "Training images, of which no test image should be a copy")};
}

/// An option that ends as the plain value `setting`, whose type may be narrower.
template <class Value, class Setting>
Field resolvedField(unsigned traits, const std::string& name, std::optional<Value>& given, Setting& setting,
                    const std::string& help, Range range = {}) {
  Field made = field(name, given, help, range).with(traits);
  if (!made.is(Field::ofRecipe)) made.valueName += "=" + asText(setting);
  made.apply = [&] { setting = given ? static_cast<Setting>(*given) : setting; };
  made.setting = [&] { return asText(setting); };
  return made;
}

Fields openCvFields(TrainOptions& given, TrainingSettings& settings) {
  const auto row = [](auto&&... cells) { return resolvedField(Field::inOpenCv, cells...); };
  auto& [features, boosting] = settings.params;
  constexpr Range samples{1, mostSamplesPerClass};
  return {
      field("folder", given.folder, "Folder for the model; created or resumed")
          .writes("DIR")
          .with(Field::inOpenCv, "data"),
      field("vec", given.vec, "Positive samples").reads("FILE").with(Field::inOpenCv),
      field("bg", given.bg, "List of background images").reads("FILE").with(Field::inOpenCv),
      row("num_pos", given.numPos, settings.positiveCount, "Positives per stage", samples),
      row("num_neg", given.numNeg, settings.negativeCount, "Negatives per stage", samples),
      row("num_stages", given.numStages, settings.stageCount, "Most stages to train", Range{1}),
      row("acceptance_ratio_break_value", given.acceptanceRatioBreakValue, settings.acceptanceRatioBreak,
          "Stop when at most this share of windows passes"),
      field("base_format_save", given.baseFormatSave, "Write cascade.xml in the old format (HAAR only)")
          .with(Field::inOpenCv),
      row("feature_type", given.featureType, features.type, "HAAR or LBP"),
      row("width", given.width, features.window.width, "Window width").with(0, "w"),
      row("height", given.height, features.window.height, "Window height").with(0, "h"),
      row("mode", given.mode, features.mode, "Haar features: BASIC, CORE, or ALL with tilted ones"),
      row("boost_type", given.boostType, boosting.type, "Boosting: DAB, RAB, LB or GAB").with(0, "bt"),
      row("min_hit_rate", given.minHitRate, boosting.minHitRate, "Share of positives that each stage keeps"),
      row("max_false_alarm_rate", given.maxFalseAlarmRate, boosting.maxFalseAlarmRate,
          "Share of negatives that a stage may pass"),
      row("weight_trim_rate", given.weightTrimRate, boosting.weightTrimRate,
          "Share of the weight that each tree looks at"),
      row("max_depth", given.maxDepth, boosting.maxDepth, "Depth of each tree"),
      row("max_weak_count", given.maxWeakCount, boosting.maxWeakCount, "Most trees in a stage")};
}

Fields ownFields(TrainOptions& given, TrainingSettings& settings) {
  Field recipe =
      resolvedField(0, "recipe", given.recipe, settings.recipe.name,
                    "fast, balanced, best, or classic. With `positives` or `extend` it is balanced");
  Field weight =
      resolvedField(0, "three_band_weight", given.threeBandWeight, settings.params.features.threeBandWeight,
                    "3 for Haar stages of OpenCV 3.4.6 or earlier, else 2", {2, 3});
  return {recipe.writes("NAME"),
          weight.writes("2|3"),
          resolvedField(0, "seed", given.seed, settings.seed, "Fixes all of a recipe's random choices"),
          field("negatives", given.negatives, "A folder, list or video without the object"),
          field("max_image_size", given.maxImageSize, "Shrink backgrounds whose longer side has more pixels",
                {0}),
          field("validate", given.validate, "Annotated images to measure each stage on"),
          field("restart", given.restart, "Delete the stages in `folder` and train from scratch"),
          field("portable", given.portable, "Only what small devices and older readers accept"),
          field("no_mirror", given.noMirror, "Do not mirror positives: for text and other one-sided objects")
              .with(Field::ofRecipe),
          field("refiner", given.refiner, "Train a whole detector from a .vec too").with(Field::ofRecipe),
          field("no_refiner", given.noRefiner, "Train only cascade.xml, and no whole detector"),
          field("refiner_steps", given.refinerSteps, "Batches that the refiner is trained on", {1, 1e6})
              .with(Field::ofRecipe),
          field("extend", given.extend, "Add stages to this cascade").reads("MODEL").with(Field::ofRecipe),
          field("hard_negatives", given.hardNegatives,
                "Images or videos with false alarms, which are mined first")
              .with(Field::ofRecipe)};
}

/// In the order in which recipe.xml and the manifest list them.
Fields recipeFields(TrainOptions& given, RecipeSettings& recipe) {
  const auto row = [](const char* name, auto& option, auto& setting, Range range, const char* help) {
    return resolvedField(Field::ofRecipe, name, option, setting, help, range);
  };
  Variation& variation = recipe.variation;
  StumpOptions& stumps = recipe.stumps;
  return {
      row("shift", given.shift, variation.shift, {0, 64},
          "Positives move by up to this many pixels of the window"),
      row("scale", given.scale, variation.scale, {0, 0.5}, "They grow or shrink by up to this share"),
      row("stretch", given.stretch, variation.stretch, {0, 0.5},
          "They widen and flatten, or the reverse, by up to this share"),
      row("rotation", given.rotation, variation.rotation, {0, 180}, "They turn by up to this many degrees"),
      row("lighting", given.lighting, variation.lighting, {0, 2}, "How much their light and contrast change"),
      row("blur", given.blur, variation.blur, {0, 2}, "How much they may be blurred"),
      row("sharpen", given.sharpen, variation.sharpen, {0, 4}, "How much they may be sharpened"),
      row("noise", given.noise, variation.noise, {0, 128}, "The most noise added to them, in grey levels"),
      row("clutter", given.clutter, variation.clutter, {0, 2},
          "Background texture over them, as a share of their contrast"),
      row("hold_out", given.holdOut, recipe.heldOutShare, {0, 0.5},
          "The share of images on which the model is measured"),
      row("mine", given.mine, recipe.minedMillions, {1, 1e6},
          "The most background windows to search, in millions"),
      row("background_views", given.backgroundViews, recipe.backgroundViews, {1, mostBackgroundViews},
          "In how many views each background is searched"),
      row("background_flips", given.backgroundFlips, recipe.sheets.flips, {1, flipsAndTurns},
          "In how many flips and quarter turns"),
      row("background_zoom", given.backgroundZoom, recipe.sheets.zoom, {0, 16},
          "The most that randomly turned copies are enlarged; 0 for none"),
      row("negative_overlap", given.negativeOverlap, recipe.sheets.mostOverlap, {0, 0.5},
          "The most that a negative overlaps an object's box"),
      row("max_features_per_window", given.maxFeaturesPerWindow, recipe.featureBudget, {2, 1e7},
          "The most that the model may cost a detector"),
      row("pass_rate", given.passRate, recipe.passRate, {0, 1},
          "The share of negatives that a stage's threshold passes"),
      row("least_hit_rate", given.leastHitRate, recipe.leastHitRate, {0, 1},
          "Unless that keeps a smaller share of positives than this"),
      row("early_hit_rate", given.earlyHitRate, recipe.earlyHitRate, {0, 1},
          "`min_hit_rate` for the small first stages"),
      row("first_stage", given.firstStage, recipe.firstStageSize, {1, 1e6},
          "The fewest stumps in the first stage"),
      row("stage_growth", given.stageGrowth, recipe.stageGrowth, {1, 10},
          "The factor on that from each stage to the next"),
      row("stage_features", given.stageFeatures, recipe.featuresPerStage, {1, 1e7},
          "Features drawn for a stage"),
      row("stump_features", given.stumpFeatures, stumps.featuresPerStump, {1, 1e7},
          "How many of those the search for a stump looks at"),
      row("stump_samples", given.stumpSamples, stumps.samplesPerStump, {16, 1e6},
          "And on how many samples, drawn by weight"),
      row("shrinkage", given.shrinkage, stumps.shrinkage, {0.01, 1}, "The factor on each new stump's leaves"),
      row("smoothing", given.smoothing, stumps.smoothing, {0, 0.5},
          "How much an LBP code learns from similar codes"),
      row("max_recall_loss", given.maxRecallLoss, recipe.mostRecallLoss, {0, 1},
          "With `extend`: the held-out recall that may be lost")};
}

Fields trainFields(TrainOptions& given, TrainingSettings& settings) {
  return openCvFields(given, settings) + ownFields(given, settings) + checkFields(given.checks) +
         recipeFields(given, settings.recipe);
}

}  // namespace

Fields fieldsOf(TrainingSettings& settings) { return trainFields(settings.given, settings); }

Fields fieldsOf(TrainOptions& options) {
  TrainingSettings defaults;
  Fields fields = trainFields(options, defaults);
  for (Field& each : fields) std::tie(each.apply, each.setting) = std::pair(nullptr, nullptr);
  return fields;
}

Fields fieldsOf(ReadOptions& options) {
  return {
      {"classes", "LABEL", "Use the boxes with this label; may be repeated",
       [&](const std::string& text) { options.classes.push_back(text); }, Field::repeats, "class"},
      field("image_root", options.imageRoot, "Where to find images whose listed paths are another machine's")
          .reads("DIR"),
      field("frame_step", options.frameStep, "Take every N-th frame of a video", {1}),
      field("bit_depth", options.bitDepth, "Bits in use in 16-bit images that do not state them", {0, 32})};
}

Fields fieldsOf(DetectOptions& options) {
  return {field("scale_factor", options.scaleFactor, "From one size of box to the next: 1.1, or for HOG 1.05",
                {1.001}),
          field("min_neighbors", options.minNeighbors,
                "A detection needs more windows than this: 3, or for HOG 2", {0}),
          field("min_size", options.minSize, "The smallest box to look for"),
          field("max_size", options.maxSize, "The largest box to look for"),
          field("min_score", options.minScore, "Whole detector: the least probability of a box", {0, 1}),
          field("windows", options.windows, "Whole detector: how many windows the refiner takes at a time",
                {1, mostWindowsAtOnce}),
          field("overlap", options.overlap, "Whole detector: the most that two of its boxes overlap", {0, 1}),
          field("no_refiner", options.noRefiner,
                "Whole detector: only its best windows, by the cascade's scores"),
          field("hit_threshold", options.hitThreshold, "HOG: the least score of a window; 0 by default"),
          field("stride", options.stride, "HOG: between windows; the block stride by default"),
          field("padding", options.padding, "HOG: mirrored around each level"),
          field("levels", options.levels, "HOG: the most levels of the pyramid", {1})};
}

Fields fieldsOf(ValidateOptions& options) {
  return fieldsOf(options.detection) + checkFields(options.checks) +
         Fields{field("negatives", options.negatives, "A folder, list or video without the object"),
                field("positives", options.positives,
                      "To train HOG on; `negatives` then train it too, and are not measured"),
                field("results", options.results,
                      "Another detector's boxes to score: COCO results, YOLO files or CSV"),
                field("result_names", options.resultNames, "Names the classes that `results` give as numbers")
                    .reads("FILE"),
                field("iou", options.iou, "The overlap from which a box is right", {0, 1}),
                field("frame_size", options.frameSize, "Time OpenCV at this size, not the median image's"),
                field("json", options.json, "Write all figures here").writes("FILE"),
                field("report", options.report, "Write an HTML report here").writes("FILE"),
                field("min_recall", options.minRecall, "Gate: fail if recall is lower", {0, 1}),
                field("max_false_positives", options.maxFalsePositives,
                      "Gate: fail if there are more per image", {0, 1e9}),
                field("no_worse_than", options.noWorseThan,
                      "Gate: fail if average precision is surely below this one's")
                    .reads("MODEL")};
}

DetectSettings detectSettings(const DetectOptions& options, std::span<const DetectionModel> models) {
  requireValidFields(options);
  const bool hasHog = std::ranges::count(models, nullptr, &DetectionModel::cascade) > 0;
  for (const auto& [name, isGiven] : {std::pair("hit_threshold", options.hitThreshold.has_value()),
                                      {"stride", options.stride.has_value()},
                                      {"padding", options.padding.has_value()},
                                      {"levels", options.levels.has_value()}}) {
    if (isGiven && !hasHog) throw UsageError("`{}` is for HOG models, and {} is none", name, models[0].name);
  }
  const bool hasWhole = std::ranges::count(models, nullptr, &DetectionModel::whole) < std::ssize(models);
  for (const auto& [name, isGiven] : {std::pair("min_score", options.minScore.has_value()),
                                      {"windows", options.windows.has_value()},
                                      {"overlap", options.overlap.has_value()},
                                      {"no_refiner", options.noRefiner}}) {
    if (isGiven && !hasWhole)
      throw UsageError("`{}` is for the folder of a whole detector, and {} is none", name, models[0].name);
    if (isGiven && options.minNeighbors)
      throw UsageError("`{}` is for the whole detector, but `min_neighbors` asks for its cascade alone",
                       name);
  }
  const HogSearch hog{.hitThreshold = options.hitThreshold.value_or(0),
                      .stride = options.stride.value_or(cv::Size()),
                      .padding = options.padding.value_or(cv::Size()),
                      .levels = options.levels.value_or(0)};
  blamingOptions([&] { requireValidHogGrid(hog.stride, hog.padding); });
  if (!options.maxSize.empty() && !asSize(options.maxSize).holds(asSize(options.minSize)))
    throw UsageError("`min_size` is larger than `max_size`");
  const bool isCascade = models[0].cascade != nullptr;
  return {{options.scaleFactor.value_or(isCascade ? PyramidOptions().scaleFactor : hog.scale),
           asSize(options.minSize), options.maxSize.empty() ? Size() : asSize(options.maxSize)},
          options.minNeighbors.value_or(isCascade ? usualNeighbours : hog.groupThreshold),
          hog,
          options};
}

std::string withFlags(std::string_view text, const Fields& others) {
  static TrainOptions training;
  static ValidateOptions validation;
  static const Fields known = fieldsOf(training) + fieldsOf(validation) +
                              fieldsOf(validation.negatives.reading) +
                              Fields{action("device", "", {}), action("memory", "", {}),
                                     action("gpu_memory", "", {}), action("overwrite", "", {})};
  std::string spelt(text);
  for (const Fields* fields : {&others, &known}) {
    for (const Field& each : *fields) {
      const std::string name = fmt::format("`{}`", each.name);
      for (size_t at = 0; (at = spelt.find(name, at)) != std::string::npos;)
        spelt.replace(at, name.size(), each.flag());
    }
  }
  return spelt;
}

}  // namespace cascade
