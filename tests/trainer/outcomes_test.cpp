#include "trainer/validation/outcomes.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/random_detector.hpp"

namespace cascade::test {

TEST_CASE("A missed object is blamed on the last step of the whole detector that still had it") {
  cv::RNG random(1);
  const Contender contender(modelWith(randomDetector(1, {"a", "b"}, random)).data(), {});
  const Rect object{100, 100, 50, 40};
  const Rect neighbour{120, 100, 50, 40};
  const Rect near{84, 100, 50, 40};
  const Rect askew{75, 100, 50, 40};
  const auto at = [](Rect box, double score, int label = 0) {
    return WindowGroup{.box = box, .ownScore = score, .label = label};
  };
  const auto outcomeOf = [&](const DetectionSteps& steps, Rect missed = {100, 100, 50, 40}) {
    return scoredOutcomes({{{missed, neighbour}, {}}, steps.detections}, steps, contender, {640, 480}, 0.5)[0]
        .outcome;
  };
  const std::vector window{at(near, 0.7)};
  const std::vector sure{at(object, 0.9)};
  CHECK(outcomeOf({}, {0, 0, 400, 400}) == Outcome::noWindow);
  CHECK(outcomeOf({{at(neighbour, 0.7)}, {}, {}, {}}) == Outcome::rejected);
  CHECK(outcomeOf({window, {}, {}, {}}) == Outcome::notChosen);
  CHECK(outcomeOf({window, window, {at(object, 0.0001)}, {}}) == Outcome::lowScore);
  CHECK(outcomeOf({window, window, sure, {at(object, 0.1)}}) == Outcome::lowScore);
  CHECK(outcomeOf({window, window, sure, {}}) == Outcome::lowScore);
  CHECK(outcomeOf({window, window, {at(askew, 0.9)}, {}}) == Outcome::poorBox);
  CHECK(outcomeOf({window, window, sure, {at(askew, 0.9)}}) == Outcome::poorBox);
  CHECK(outcomeOf({window, window, sure, {at(object, 0.9, 1)}}) == Outcome::wrongLabel);
  CHECK(outcomeOf({window, window, sure, {at(object, 0.9, unchosenClass)}}) == Outcome::wrongLabel);
  CHECK(outcomeOf({window, window, sure, {at(neighbour, 0.95)}}) == Outcome::suppressed);
  CHECK(outcomeOf({window, window, sure, sure}) == Outcome::found);
}

}  // namespace cascade::test
