#include "trainer/training/recipe/whole_training.hpp"

#include <fmt/ranges.h>

#include "features/base/median.hpp"
#include "features/base/opencv_view.hpp"
#include "trainer/refiner/refiner_training.hpp"
#include "trainer/training/options/option_values.hpp"
#include "trainer/training/recipe/proposal_training.hpp"

namespace cascade {
namespace {

/// All but the cascade of proposals and the refiner's weights.
WholeDetector planWhole(const TrainingSettings& settings, const WholeInputs& inputs,
                        const ObjectClasses& classes) {
  const bool inPictures = supplyOf(inputs.objects).inPictures;
  const Size window = settings.params.features.window;
  WholeDetector model{.proposals = {}, .refiner = {}, .labels = classes.names()};
  // Crops show nothing around their objects, and say nothing of their sizes.
  model.margin = inPictures ? 1.1 : 1;
  model.context = inPictures ? 1.7 : 1.15;
  model.mirrors = settings.recipe.variation.mirror;
  model.search.pyramid = inPictures ? sizesToSearch(inputs.objects, classes, window, model.margin)
                                    : PyramidOptions{.minSize = window};
  model.search.pyramid.scaleFactor = settings.recipe.whole.scaleFactor;
  model.search.windows = settings.recipe.whole.windows;

  model.search.boxOverlap = overlapOfNeighbours(inputs.pictures);
  model.refiner = untrainedRefiner(showColours(inputs) ? 3 : 1, model.labels.size(),
                                   settings.recipe.whole.isWide, Random(settings.seed, Draw::refiner)[0]);
  return model;
}

/// In the pictures of the objects. Crops may be met in pictures of any size.
size_t usualWindowCount(const WholeInputs& inputs, Size window, const PyramidOptions& pyramid) {
  if (!supplyOf(inputs.objects).inPictures) return SIZE_MAX;
  std::vector<cv::Size> sizes(inputs.objects.size());
  std::ranges::transform(inputs.objects, sizes.begin(), &ObjectPatch::image);
  return detectionPlan(asSize(medianOf(sizes, &cv::Size::area)), window, pyramid).windowCount;
}

}  // namespace

std::string sourceOfWhole(const TrainingSettings& settings, const WholeInputs& inputs) {
  OptionValues values = recipeValues(settings);
  std::erase_if(values, [](const auto& value) { return value.first == "num_stages"; });
  std::string text = fmt::format(
      "{} {} {} {} {} {} {} {}x{} {}\n", fmt::join(asFlags(values), " "), settings.recipe.whole.refinerSteps,
      settings.seed, settings.positiveCount, settings.negativeCount,
      static_cast<int>(settings.params.features.type), inputs.pictures.fingerprint().hash,
      settings.params.features.window.width, settings.params.features.window.height,
      inputs.hardNegatives == nullptr ? 0 : inputs.hardNegatives->fingerprint().hash);
  const auto add = [&](cv::Rect2f box) {
    text += fmt::format("{} {} {} {}\n", box.x, box.y, box.width, box.height);
  };
  for (const ObjectPatch& object : inputs.objects)
    text += fmt::format("{} {}\n", sourceHashOf(object.pixels), object.label);
  for (const ImageStore::Background& picture : inputs.pictures.backgrounds()) {
    std::ranges::for_each(picture.labels.objects, add);
    add(picture.labels.unlabelled);
    std::ranges::for_each(picture.labels.ignored, add);
  }
  return hashOfText(text);
}

std::shared_ptr<WholeDetector> trainWholeDetector(const TrainingContext& context, const WholeInputs& inputs,
                                                  TrainingSet set, StageTables& tables) {
  const TrainingSettings& settings = context.settings;
  const ObjectClasses classes(inputs.objects);
  WholeDetector planned = planWhole(settings, inputs, classes);
  set.objects = set.thresholdObjects = withClassesEvened(set.objects, classes);
  const size_t windowCount =
      usualWindowCount(inputs, settings.params.features.window, planned.search.pyramid);
  std::optional<FinishedModel> proposals =
      trainProposals(context, std::move(set), planned.margin, windowCount, tables);
  if (!proposals) return nullptr;
  planned.proposals = std::move(*proposals);

  const int steps = settings.recipe.whole.refinerSteps;
  context.log.info("training the refiner for {} steps, on {} pictures", steps,
                   planned.refiner.channels() == 1 ? "grey" : "colour");
  const Variation& variation = settings.recipe.variation;
  const CropVariation cropVariation{
      variation.rotation, planned.mirrors && !settings.given.rotation && pointAnyWay(inputs.objects),
      variation.lighting, variation.noise};
  const Random random(settings.seed, Draw::refiner);
  const size_t pictureBytes = std::clamp<size_t>(context.budget.forChecks(), 1 << 20, 1 << 30);
  std::shared_ptr<WholeDetector> model;
  context.engines.withNetworks([&](const NetworkEngineMaker& make) {
    const std::unique_ptr<NetworkEngine> engine = make();
    PictureAtlas atlas(*engine);
    const std::vector<TrainingScene> scenes =
        SceneLoading{inputs,       classes,   planned,      context.engines.makeDetector,
                     pictureBytes, random[1], context.stop, context.log}
            .loadInto(atlas);
    const Stopwatch watch;
    Seconds lastTold{};
    const auto tell = [&](double share) {
      if (share == 0 || watch.elapsed() < lastTold + Seconds(1)) return;
      lastTold = watch.elapsed();
      context.emit(TimeLeft{lastTold * (1 - share) / share});
    };
    model = std::make_shared<WholeDetector>(planned);
    RefinerTraining{*engine, scenes, cropVariation, steps, random[2], context.stop, tell}.train(*model);
  });
  context.emit(TimeLeft{});
  return model;
}

}  // namespace cascade
