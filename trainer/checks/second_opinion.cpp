#include "trainer/checks/second_opinion.hpp"

#include <numeric>

#include "features/base/opencv_view.hpp"
#include "samples/io/worker_pool.hpp"
#include "trainer/checks/hog_training.hpp"

namespace cascade {
namespace {

/// The SVM's margin lies at 1. Without windows from inside it, the curve would end at a low recall.
constexpr double leastHogScore = -0.5;
/// What the logarithm of a detection's windows, or of its odds, adds to its score.
constexpr double worthOfWindows = 0.3;

struct Judged {
  ImageResult reranked;
  std::vector<GalleryItem> unlabelled = {};
  Gallery gallery = {};
};

std::vector<double> svmScores(BasicHog& hog, const HogModel& model, const cv::Mat& grey,
                              std::span<const WindowGroup> detections) {
  std::vector<Rect> boxes(detections.size());
  std::ranges::transform(detections, boxes.begin(), &WindowGroup::box);
  const cv::Mat1f rows = describeWindows(hog, windowsAt(grey, boxes, asSize(model.window)));
  const double bias = model.weights.size() > model.descriptorSize() ? model.weights.back() : 0;
  std::vector<double> scores(boxes.size());
  for (int i = 0; i < rows.rows; ++i)
    scores[i] = std::inner_product(rows[i], rows[i] + rows.cols, model.weights.begin(), bias);
  return scores;
}

bool liesApart(Rect box, const Truth& truth) {
  const auto isOn = [&](Rect other) {
    return 4 * (asCvRect(box) & asCvRect(other)).area() >
           std::min(asCvRect(box).area(), asCvRect(other).area());
  };
  return std::ranges::none_of(truth.objects, isOn) && std::ranges::none_of(truth.ignored, isOn);
}

Judged judge(std::vector<WindowGroup> detections, std::span<const double> scores, const Picture& picture,
             const std::string& name, const Truth& truth, const Cutoff& cutoff) {
  std::vector<GalleryItem> unlabelled;
  for (size_t i = 0; i < detections.size(); ++i) {
    WindowGroup& found = detections[i];
    const bool isReported = cutoff.keeps(found);
    const double support =
        cutoff.minScore ? found.score() / std::max(1e-9, 1 - found.score()) : found.windows;
    found.ownScore = scores[i] + worthOfWindows * std::log(support);
    if (scores[i] > 0 && isReported && liesApart(found.box, truth))
      unlabelled.push_back({found.score(), name, fmt::format("score {:.2f}", found.score()), found.box});
  }
  std::ranges::stable_sort(detections, std::greater(), &WindowGroup::score);
  return {{truth, std::move(detections)}, unlabelled, Gallery(unlabelled, picture.pixels)};
}

void compareAtEqualRecall(const Curve& own, Reranking& reranking) {
  reranking.best = own.bestCutoff();
  reranking.before = own.at(reranking.best);
  const std::vector<CurvePoint>& points = reranking.curve.points();
  if (points.empty()) return;
  reranking.after = *std::ranges::lower_bound(points.begin(), points.end() - 1, reranking.before.hits, {},
                                              &CurvePoint::hits);
}

}  // namespace

SecondOpinion askHog(const HogModel& model, const CheckContext& context) {
  const ValidationSettings& options = context.validation.options;
  const DetectSettings search{options.pyramid, 1, {.hitThreshold = leastHogScore}};
  const std::unique_ptr<ObjectDetector> detector = makeDetector({"HOG", model}, context.runtime);
  WorkerPool<BasicHog> hogs([&] { return BasicHog(model, context.runtime.openDevice()); });
  SecondOpinion opinion{model, {}, std::vector<Reranking>(context.detectors.size())};
  std::vector<ImageResult> alone;
  std::vector<std::vector<ImageResult>> reranked(opinion.models.size());
  const auto ask = [&](const Picture& picture, const Truth& truth) {
    ImageResult own{truth.asOneClass(), detector->detect(picture.pixels, search)};
    std::vector<Judged> judged(reranked.size());
    for (size_t i = 0; i < reranked.size(); ++i) {
      if (!context.detectors[i]) continue;
      const Contender& contender = context.contenderOf(i);
      const std::vector<WindowGroup> found = contender.detectAll(
          *context.detectors[i], contender.kind == DetectorKind::whole ? picture.pixels : picture.grey);
      const std::vector<double> scores =
          hogs.use([&](BasicHog& hog) { return svmScores(hog, model, picture.grey, found); });
      judged[i] =
          judge(found, scores, picture, nameOf(picture, context.set.images()), truth, contender.cutoff);
    }
    return [&, own = std::move(own), judged = std::move(judged)] {
      alone.push_back(own);
      for (size_t i = 0; i < judged.size(); ++i) {
        reranked[i].push_back(judged[i].reranked);
        std::ranges::copy(judged[i].unlabelled, std::back_inserter(opinion.models[i].unlabelled));
        opinion.models[i].gallery.add(judged[i].gallery);
      }
    };
  };
  context.set.forEach(ask, context.runtime.stop);

  opinion.alone = curveOf(alone, options.leastOverlap);
  for (size_t i = 0; i < reranked.size(); ++i) {
    Reranking& reranking = opinion.models[i];
    reranking.curve = curveOf(reranked[i], options.leastOverlap);
    compareAtEqualRecall(context.validation.models[i].curve, reranking);
    std::ranges::stable_sort(reranking.unlabelled, std::greater(), &GalleryItem::rank);
  }
  return opinion;
}

}  // namespace cascade
