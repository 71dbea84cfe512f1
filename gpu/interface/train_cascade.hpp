#pragma once

// Trains, runs and validates detectors. docs/library.md shows how. Every call throws a Failure for what the
// user can mend.

#include <stop_token>

#include "trainer/interface/events.hpp"
#include "trainer/interface/options.hpp"
#include "trainer/interface/tuning.hpp"
#include "trainer/model.hpp"

namespace cascade {

class OutputGuard;

/// Where a call runs, and whom it tells. None of this changes a cascade or a box.
struct Context {
  std::string device = "auto";              ///< or cpu, cuda, cuda:N
  int threads = 0;                          ///< 0 for all the cores that the process may use
  std::string memory = {}, gpuMemory = {};  ///< the most to take, such as "4G" or "25%"
  std::stop_token stop = {};                ///< ends `train`, `validate` or `tune`, with a Failure
  EventSink onEvent = {};  ///< called for one event at a time; a Message may come on any thread
  bool overwrite = false;  ///< lets outputs replace files that were not written as such
  std::shared_ptr<OutputGuard> guard = {};  ///< for the project's programs, which have further outputs
};

/// Trains a detector on the objects in `positives`, or goes on with the one in `options.folder`. Images
/// give a whole detector, and a .vec a cascade.
TrainResult train(const Dataset& positives, const TrainOptions& options = {}, const Context& context = {});

/// Runs a whole detector, whose scores are probabilities. With any other model, or with `minNeighbors`, it
/// finds the boxes that OpenCV's detectMultiScale finds.
class Detector {
 public:
  explicit Detector(const Model& model, const Context& context = {});

  /// `image` is 8-bit grey, BGR or BGRA. The best score comes first. Any number of threads may call this.
  std::vector<Detection> detect(const cv::Mat& image, const DetectOptions& options = {}) const;
  /// With the device `auto`, it starts on the CPU and moves to a GPU when that pays. This lets it know
  /// sooner.
  void expectImages(size_t count) const;

  const Model& model() const;
  const Context& context() const;
  /// A description of where it starts to work.
  std::string device() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Measures the models on the annotated pictures of `truth`, in one pass, and compares them.
Validation validate(const std::vector<Model>& models, const Dataset& truth,
                    const ValidateOptions& options = {}, const Context& context = {});

inline Validation validate(const Model& model, const Dataset& truth, const ValidateOptions& options = {},
                           const Context& context = {}) {
  return validate(std::vector{model}, truth, options, context);
}

inline Validation validate(const Detector& detector, const Dataset& truth,
                           const ValidateOptions& options = {}) {
  return validate(detector.model(), truth, options, detector.context());
}

/// Measures the model's average precision on `truth`, and its time for a frame, at many settings.
Tuning tune(const Model& model, const Dataset& truth, const TuneOptions& options = {},
            const Context& context = {});

}  // namespace cascade
