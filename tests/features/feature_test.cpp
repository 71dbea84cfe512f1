#include "features/cascade/sample_tables.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/plain_features.hpp"

namespace cascade::test {

TEST_CASE("Pools have as many features as opencv_traincascade reports") {
  CHECK(FeaturePool({FeatureType::haar, {24, 24}, HaarMode::basic}).size() == 162336);
  CHECK(FeaturePool({FeatureType::haar, {24, 24}, HaarMode::core}).size() == 210400);
  CHECK(FeaturePool({FeatureType::haar, {24, 24}, HaarMode::all}).size() == 261600);
  CHECK(FeaturePool({FeatureType::lbp, {24, 24}}).size() == 8464);
}

TEST_CASE("A feature is the same whether it is listed or looked up") {
  for (const FeatureParams& params : featureKinds({10, 13})) {
    const FeaturePool pool(params);
    std::vector<FeatureShape> shapes(pool.size());
    pool.list(0, shapes);
    const auto fields = [](FeatureShape s) {
      return std::tuple(s.x, s.y, s.cellWidth, s.cellHeight, s.pattern);
    };
    for (int64_t i = 0; i < pool.size(); ++i) {
      REQUIRE((fields(shapes[i]) == fields(pool.shape(i))));
      if (i > 0) REQUIRE((fields(shapes[i - 1]) < fields(shapes[i])));
    }
    CHECK_THROWS(pool.shape(pool.size()));
  }
}

TEST_CASE("Feature values equal sums taken pixel by pixel") {
  cv::RNG random(4);
  const Size window{14, 11};
  const WindowSet samples = facesThenClutter(window, 150, random);
  forEachInstructionSet([&] {
    for (const FeatureParams& params : featureKinds(window)) {
      const FeaturePool pool(params);
      SampleTables tables(pool);
      tables.load(samples.pixels());
      std::vector<float> values(tables.paddedCount());
      std::vector<uint8_t> codes(tables.paddedCount());
      const bool haar = params.type == FeatureType::haar;
      for (int round = 0; round < 100; ++round) {
        const int feature = random.uniform(0, static_cast<int>(pool.size()));
        haar ? tables.haarValues(feature, values.data()) : tables.codes(feature, codes.data());
        size_t right = 0;
        for (size_t i = 0; i < samples.size(); ++i) {
          if (haar ? values[i] == plainHaarValue(samples[i], window, pool.haar(feature))
                   : codes[i] == plainLbpCode(samples[i], window, pool.lbp(feature))) {
            ++right;
          }
        }
        CAPTURE(params.type, params.mode, feature);
        REQUIRE(right == samples.size());
      }
    }
  });
}

TEST_CASE("A greater value never gets a lower bin") {
  cv::RNG random(5);
  for (int round = 0; round < 200; ++round) {
    const auto anySize = [&] {
      return static_cast<float>(random.gaussian(1) * std::pow(10, random.uniform(-9., 7.)));
    };
    std::array<float, probeCount> probes{};
    const float centre = anySize();
    const float spread = round == 0 ? 0 : anySize();
    for (float& probe : probes) probe = centre + spread * random.uniform(-1.F, 1.F);
    const BinScale scale = binScale(probes.data());
    std::vector<float> values{-0.F, 0.F, scale.centre};
    for (int i = 0; i < 500; ++i) {
      values.insert(values.end(), {anySize(), centre + spread * random.uniform(-3.F, 3.F)});
      values.push_back(std::nextafter(values.back(), INFINITY));
    }
    std::ranges::sort(values);
    const auto bin = [&](float value) { return binOf<64>(value, scale); };
    REQUIRE(std::ranges::is_sorted(values, {}, bin));
    REQUIRE(bin(values.front()) >= 0);
    REQUIRE(bin(values.back()) < 64);
  }
}

}  // namespace cascade::test
