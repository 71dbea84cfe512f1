#include "tests/support/backend_checks.hpp"

#include "apps/demo/drawn_faces.hpp"
#include "features/base/opencv_view.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/plain_features.hpp"
#include "trainer/boosting/split_search.hpp"
#include "trainer/boosting/stage_booster.hpp"

namespace cascade::test {
namespace {

/// Levels with windows that crowd along rows, along columns, both ways and not at all.
ScanPlan planFor(Size image, Size window, cv::RNG& random) {
  ScanPlan plan;
  for (const auto& [across, down] : {std::pair(4, 1), {1, 5}, {6, 6}, {1, 1}}) {
    const Size size{random.uniform(window.width, image.width + 1),
                    random.uniform(window.height, image.height + 1)};
    const Size last{size.width - window.width, size.height - window.height};
    ScanLevel& level = plan.emplace_back(ScanLevel{size, {}});
    level.grids.push_back({axisUpTo(0, 6, across, last.width), axisUpTo(0, 6, down, last.height)});
    if (down == 1 && last.height >= 3)
      level.grids.push_back({axisUpTo(0, 7, 1, last.width), axisUpTo(3, 6, 1, last.height)});
  }
  plan.push_back({image, {{{image.width - window.width, 1, 1, 1}, {image.height - window.height, 1, 1, 1}}}});
  return plan;
}

std::vector<ScanHit> plainHits(std::span<const ScanJob> jobs, const FeaturePool& pool,
                               const std::vector<Stage>& stages) {
  const Size window = pool.params().window;
  std::vector<ScanHit> hits;
  for (uint32_t job = 0; job < jobs.size(); ++job) {
    for (uint32_t level = 0; const auto& [size, grids] : *jobs[job].plan) {
      const cv::Mat pixels = resized(asMat(jobs[job].image), size);
      for (const auto& [across, down] : grids) {
        for (int i = 0; i < across.count * down.count; ++i) {
          const cv::Rect box(across.at(i % across.count), down.at(i / across.count), window.width,
                             window.height);
          if (plainAccepts(pixels(box).clone().data, pool, stages))
            hits.push_back({job, level, box.x, box.y});
        }
      }
      ++level;
    }
  }
  std::ranges::sort(hits);
  return hits;
}

ExactSplit checkedSplit(const SampleTables& tables, FeatureScreen& screen, const NodeSamples& node) {
  const ExactSplit found = findBestSplit(tables, screen, node);
  std::vector<FeatureBound> bounds = screen.shortlist(0);
  REQUIRE(std::ssize(bounds) == tables.pool().size());
  std::ranges::sort(bounds, {}, &FeatureBound::feature);
  const GainScale scale(node);
  ExactSplit best;
  int brokenBounds = 0;
  for (const auto [feature, bound] : bounds) {
    const ExactSplit exact = exactSplit(tables, node, feature);
    if (exact.quality > scale.qualityAtMost(bound) || bound < scale.boundNeededFor(exact.quality))
      ++brokenBounds;
    if (exact.quality > best.quality) best = exact;
  }
  CHECK(brokenBounds == 0);
  CHECK(found.quality == best.quality);
  if (best.quality > 0) CHECK(found.split == best.split);
  return found;
}

float plainLikelyGain(const SampleTables& tables, int32_t feature, const ScreenWeights& weights) {
  std::vector<uint8_t> codes(tables.paddedCount());
  tables.codes(feature, codes.data());
  std::array<Pull, lbpCodeCount> pulls{};
  for (size_t i = 0; const auto [sample, weight] : weights.rows)
    (i++ < weights.upCount ? pulls[codes[sample]].up : pulls[codes[sample]].down) += weight;
  if (tables.pool().params().type == FeatureType::lbp)
    return subsetGain(weights.rule, [&](int code) { return pulls[code]; }).likely;
  float best = 0;
  Pull left;
  for (int bin = 0; bin < SampleTables::haarBinCount; bin += 2) {
    left = left + pulls[bin] + pulls[bin + 1];
    best = std::max(best, weights.rule.gain(left));
  }
  return best;
}

}  // namespace

void checkScanner(Scanner& scanner) {
  cv::RNG random(7);
  const Size window{11, 9};
  std::vector<cv::Mat> images;
  std::vector<ScanPlan> plans;
  for (const Size size : {Size{200, 60}, {45, 150}, window, {97, 83}}) {
    images.push_back(drawClutter(size, random));
    plans.push_back(planFor(size, window, random));
  }
  images.back()(cv::Rect(10, 10, 50, 50)) = 255;
  std::vector<ScanJob> jobs;
  jobs.reserve(images.size());
  for (uint32_t i = 0; i < images.size(); ++i) jobs.push_back({i, asView(images[i]), &plans[i]});

  for (const FeatureParams& params : featureKinds(window)) {
    const FeaturePool pool(params);
    std::vector<Stage> stages;
    for (const int depth : {1, 3, 1, 1}) {
      CAPTURE(params.type, params.mode, stages.size());
      const FlatCascade cascade(pool, stages);
      const std::vector<ScanHit> expected = plainHits(jobs, pool, stages);
      REQUIRE(!expected.empty());
      std::vector<ScanHit> hits =
          scanner.scan(cascade, jobs, expected.size(), {}).value_or(std::vector<ScanHit>());
      std::ranges::sort(hits);
      CHECK(hits.size() == expected.size());
      CHECK((hits == expected));
      CHECK(!scanner.scan(cascade, jobs, expected.size() - 1, {}));
      stages.push_back(randomStage(pool, depth, random));
    }
  }
}

void checkScannerOnLargeCells(Scanner& scanner) {
  cv::RNG random(10);
  const Size window{57, 54};
  const FeaturePool pool({FeatureType::lbp, window});
  const Size size{130, 70};
  const cv::Mat image = noise(size, random) / 2 + 128;
  const ScanPlan plan = planFor(size, window, random);
  const std::vector<ScanJob> jobs{{50, asView(image), &plan}};
  // Their sums lie around the most that 16 bits hold.
  for (const Size cell : {Size{16, 16}, {19, 18}}) {
    int32_t feature = 0;
    while (pool.lbp(feature).cell != Rect{0, 0, cell.width, cell.height}) ++feature;
    std::vector<Stage> stages(3);
    for (Stage& stage : stages)
      (stage = randomStage(pool, 1, random)).trees[0].nodes[0].split.feature = feature;
    std::vector<ScanHit> hits =
        scanner.scan(FlatCascade(pool, stages), jobs, SIZE_MAX, {}).value_or(std::vector<ScanHit>());
    std::ranges::sort(hits);
    CHECK(!hits.empty());
    CHECK((hits == plainHits(jobs, pool, stages)));
  }
}

void checkScannerAtThresholds(Scanner& scanner) {
  cv::RNG random(8);
  const Size window{7, 6};
  const FeaturePool pool({FeatureType::haar, window});
  // Many windows, some and one: a GPU shares them out in other ways.
  for (uint32_t id = 100; const Size size : {Size{30, 24}, {12, 12}, window}) {
    const cv::Mat image = noise(size, random);
    const ScanPlan plan{
        {size,
         {{axisUpTo(0, 1, 1, size.width - window.width), axisUpTo(0, 1, 1, size.height - window.height)}}}};
    const std::vector<ScanJob> jobs{{id++, asView(image), &plan}};
    SampleTables corner(pool);
    const cv::Mat pixels = image(cv::Rect(0, 0, window.width, window.height)).clone();
    corner.load({pixels.data, window.area()});
    std::vector<float> values(corner.paddedCount());
    for (int round = 0; round < 40; ++round) {
      const int32_t feature = random.uniform(0, static_cast<int>(pool.size()));
      corner.haarValues(feature, values.data());
      const bool isLeft = round % 2 == 0;
      const Split split{feature, isLeft ? values[0] : std::nextafter(values[0], -1e9F), {}};
      const Tree stump{{{split, {0, -1}}}, {1, -1}};
      const std::vector<Stage> stages(1 + round % 3, {std::vector(round % 4 < 2 ? 1 : 31, stump), 0});
      std::vector<ScanHit> hits =
          scanner.scan(FlatCascade(pool, stages), jobs, size.area(), {}).value_or(std::vector<ScanHit>());
      std::ranges::sort(hits);
      CHECK((hits == plainHits(jobs, pool, stages)));
      CHECK(std::ranges::binary_search(hits, ScanHit()) == isLeft);
    }
  }
}

void checkScreen(FeatureScreen& screen) {
  cv::RNG random(3);
  for (const FeatureParams& params :
       {FeatureParams{FeatureType::haar, {6, 7}, HaarMode::all}, {FeatureType::lbp, {11, 12}}}) {
    const FeaturePool pool(params);
    SampleTables tables(pool);
    for (const BoostType type : {BoostType::discrete, BoostType::real, BoostType::logit, BoostType::gentle}) {
      CAPTURE(params.type, type);
      const size_t positiveCount = random.uniform(100, 300);
      tables.load(facesThenClutter(params.window, positiveCount, random).pixels());
      screen.load(tables, {});
      const BoostParams boosting{.type = type, .maxFalseAlarmRate = -1, .maxDepth = 2, .maxWeakCount = 3};
      const auto search = [&](const NodeSamples& node) { return checkedSplit(tables, screen, node); };
      CHECK(!boostStage(tables, positiveCount, boosting, search).stage.trees.empty());
    }
  }
}

void checkScreenOnRanges(FeatureScreen& screen) {
  cv::RNG random(4);
  for (const FeatureParams& params : featureKinds({15, 15})) {
    const FeaturePool pool(params);
    SampleTables tables(pool);
    tables.load(facesThenClutter(params.window, 150, random).pixels());
    const BoostState state(BoostType::gentle, 150, 300);
    for (const size_t count : {900, 800}) {
      std::vector<int32_t> chosen(count);
      for (int32_t& feature : chosen) feature = random.uniform(0, static_cast<int>(pool.size()));
      tables.choose(chosen);
      screen.load(tables, {});
      std::vector<uint32_t> members = state.activeSamples(1);
      std::erase_if(members, [&](uint32_t) { return random.uniform(0, 3) == 0; });
      const GainScale scale(NodeSamples(state, members));
      std::vector<float> gains(count);
      std::ranges::transform(chosen, gains.begin(), [&](int32_t feature) {
        return plainLikelyGain(tables, feature, scale.weights());
      });
      for (const FeatureRange range : {FeatureRange(), {0, 256}, {256, 768}, {768, 1024}, {512, count}}) {
        const std::span some = std::span(gains).first(std::min(count, range.end)).subspan(range.first);
        CHECK(screen.survey(scale.weights(), range, {}) == &*std::ranges::max_element(some) - gains.data());
      }
    }
  }
}

}  // namespace cascade::test
