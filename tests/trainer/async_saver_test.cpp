#include "trainer/training/async_saver.hpp"

#include "features/base/errors.hpp"
#include "tests/support/catch.hpp"

namespace cascade::test {

TEST_CASE("No event overtakes the saving of a stage, and none follows a failed one") {
  const auto kindsOf = [](std::initializer_list<Event> events) {
    std::vector<size_t> kinds;
    for (const Event& event : events) kinds.push_back(event.index());
    return kinds;
  };
  std::vector<size_t> seen;
  const EventSink sink = [&](const Event& event) { seen.push_back(event.index()); };
  std::promise<void> disk;
  Seconds waited{};
  AsyncSaver saver(sink, waited);
  saver.start([written = disk.get_future().share()] {
    written.get();
    return StageSaved{};
  });
  saver.emit(StageStarted{});
  saver.emit(PositivesTaken{});
  CHECK(seen.empty());
  SECTION("it is written") {
    disk.set_value();
    saver.emit(NegativesTaken{});
    CHECK(seen == kindsOf({StageSaved{}, StageStarted{}, PositivesTaken{}, NegativesTaken{}}));
  }
  SECTION("the disk is full") {
    disk.set_exception(std::make_exception_ptr(Error("no space")));
    CHECK_CONTAINS(errorOf([&] { saver.emit(NegativesTaken{}); }), "no space");
    saver.wait();
    CHECK(seen.empty());
  }
}

}  // namespace cascade::test
