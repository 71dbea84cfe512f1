#include "trainer/checks/leakage.hpp"

#include <tbb/parallel_for.h>

#include <opencv2/flann.hpp>

#include "features/base/errors.hpp"
#include "features/base/interruption.hpp"
#include "samples/io/worker_pool.hpp"

namespace cascade {
namespace {

struct NamedPrint {
  std::string name;
  ImagePrint print;
};

/// Some of the training images, with their descriptors in a forest of k-d trees.
class PrintIndex {
 public:
  explicit PrintIndex(const std::vector<NamedPrint>& images) {
    for (size_t i = 0; i < images.size(); ++i) {
      descriptors_.push_back(images[i].print.descriptors);
      owners_.resize(descriptors_.rows, i);
    }
    // The trees draw from the thread's generator.
    const cv::RNG before = std::exchange(cv::theRNG(), cv::RNG(1));
    forest_.build(descriptors_, cv::flann::KDTreeIndexParams(2));
    cv::theRNG() = before;
  }

  /// The few images in which most of the print's keypoints have a nearest neighbour. Safe on several threads.
  std::vector<size_t> candidatesFor(const ImagePrint& print) {
    cv::Mat1i nearest;
    cv::Mat1f distances;
    forest_.knnSearch(print.descriptors, nearest, distances, 2, cv::flann::SearchParams(32));
    // A keypoint counts by how much nearer its nearest is than the next, and a little in any case: several
    // training images may be copies of one another.
    std::map<size_t, double> votes;
    for (int i = 0; i < nearest.rows; ++i)
      votes[owners_[nearest(i, 0)]] += 1.1 - distances(i, 0) / (distances(i, 1) + 1e-9);
    std::vector<size_t> images;
    images.reserve(votes.size());
    for (const auto& [image, count] : votes) images.push_back(image);
    std::ranges::stable_sort(images, std::greater(), [&](size_t image) { return votes[image]; });
    constexpr size_t mostCandidates = 4;
    images.resize(std::min(images.size(), mostCandidates));
    return images;
  }

 private:
  cv::Mat descriptors_;
  std::vector<size_t> owners_;
  cv::flann::Index forest_;
};

struct TestImage {
  std::string name;
  std::array<ImagePrint, 2> prints;  ///< as it is, and mirrored
  std::optional<LeakedImage> best = {};
};

void seekCopies(const std::vector<NamedPrint>& training, std::vector<TestImage>& tests,
                const std::stop_token& stop) {
  if (training.empty()) return;
  PrintIndex index(training);
  tbb::parallel_for(size_t{0}, tests.size(), [&](size_t i) {
    throwIfStopped(stop);
    auto& [name, prints, best] = tests[i];
    for (const ImagePrint& print : prints) {
      if (!print.isUsable()) continue;
      for (const size_t candidate : index.candidatesFor(print)) {
        const auto& [other, otherPrint] = training[candidate];
        const std::optional<CopyMatch> match = matchCopies(print, otherPrint);
        if (match && (!best || match->keypoints > best->match.keypoints))
          best = {name, other, *match, &print == &prints[1], prints[0].sketch, otherPrint.sketch};
      }
    }
  });
}

void scoreWithoutCopies(const std::vector<TestImage>& tests, const ValidationResults& validation,
                        Leakage& leakage) {
  if (tests.size() != validation.imageCount) throw Error("the test images changed while they were measured");
  for (const ModelFigures& figures : validation.models) {
    std::vector<ImageResult> others;
    for (size_t i = 0; i < tests.size(); ++i) {
      if (!tests[i].best) others.push_back(figures.measured.images[i]);
    }
    leakage.objectsLeft = objectCountOf(others);
    leakage.withoutCopies.push_back(curveOf(others, validation.options.leastOverlap));
  }
}

}  // namespace

Leakage findLeakage(const ImageSet& training, const CheckContext& context) {
  WorkerPool<BasicSurf> surfs([&] { return BasicSurf(surfForCopies(), context.runtime.openDevice()); });
  const auto printOf = [&](const cv::Mat& grey) {
    return surfs.use([&](BasicSurf& surf) { return ImagePrint(grey, surf); });
  };
  std::vector<TestImage> tests;
  const auto keepTest = [&](const Picture& picture, const Truth&) {
    cv::Mat mirrored;
    cv::flip(picture.grey, mirrored, 1);
    return [&, test = TestImage{nameOf(picture, context.set.images()),
                                {printOf(picture.grey), printOf(mirrored)}}] { tests.push_back(test); };
  };
  context.set.forEach(keepTest, context.runtime.stop);

  // The training images come a part at a time, so that any number of them fit in memory.
  constexpr size_t bytesOfAPrint = 400'000;
  const size_t imagesAtOnce = std::clamp<size_t>(context.sampleBytes / bytesOfAPrint, 20, 1000);
  Leakage leakage;
  std::vector<NamedPrint> part;
  const auto keepTraining = [&](const Picture& picture) {
    return [&, image = NamedPrint{nameOf(picture, training), printOf(picture.grey)}] {
      ++leakage.trainingImages;
      image.print.isUsable() ? part.push_back(image) : void(++leakage.plainTrainingImages);
      if (part.size() == imagesAtOnce) seekCopies(std::exchange(part, {}), tests, context.runtime.stop);
    };
  };
  leakage.findings = training.findings;
  std::ranges::move(forEachPicture(training, keepTraining, context.runtime.stop),
                    std::back_inserter(leakage.findings));
  if (leakage.trainingImages == 0) failWith("`leakage` has no image to compare with", leakage.findings);
  seekCopies(part, tests, context.runtime.stop);

  for (const TestImage& test : tests) {
    if (test.best) leakage.copies.push_back(*test.best);
    if (!test.best && !test.prints[0].isUsable()) leakage.plainTestImages.push_back(test.name);
  }
  scoreWithoutCopies(tests, context.validation, leakage);
  return leakage;
}

}  // namespace cascade
