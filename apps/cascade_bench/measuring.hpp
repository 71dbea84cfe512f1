#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "trainer/backend/stopwatch.hpp"

namespace cascade {

/// The path of another of the project's programs.
std::string programBeside(const std::string& name);

/// Of an image or a video, in grey or BGR.
cv::Mat firstFrameOf(const std::string& picture);

/// The milliseconds of many runs, after some that are not timed.
class RunTimes {
 public:
  /// It runs for `duration` or `mostRuns` times, whichever is less, but at least `fewestRuns` times.
  explicit RunTimes(const std::function<void()>& work, Seconds duration = Seconds(2),
                    size_t mostRuns = SIZE_MAX, size_t fewestRuns = 11);

  size_t count() const { return times_.size(); }
  double median() const { return times_[count() / 2]; }
  double percentile99() const { return times_[count() * 99 / 100]; }
  double longest() const { return times_.back(); }

 private:
  std::vector<double> times_;
};

/// The first two lines of a Markdown table.
void printTableHead(const std::vector<std::string>& columns);

}  // namespace cascade
