// The public calls: each turns its Context into a Runtime on the chosen device, and hands that to trainer/.

#include "gpu/interface/train_cascade.hpp"

#include "features/base/opencv_view.hpp"
#include "gpu/device.hpp"
#include "samples/io/image_file.hpp"
#include "trainer/backend/moving_detector.hpp"
#include "trainer/train.hpp"
#include "trainer/training/options/field_tables.hpp"
#include "trainer/tuning/tune.hpp"
#include "trainer/validate.hpp"

namespace cascade {

TrainResult train(const Dataset& positives, const TrainOptions& options, const Context& context) {
  const TrainingSettings settings = settingsFor(positives, options);
  Runtime runtime = openRuntime(context);
  return runtime.run([&] { return trainWith(settings, runtime); });
}

Validation validate(const std::vector<Model>& models, const Dataset& truth, const ValidateOptions& options,
                    const Context& context) {
  Runtime runtime = openRuntime(context);
  return runtime.run([&] { return validateWith(models, truth, options, runtime); });
}

Tuning tune(const Model& model, const Dataset& truth, const TuneOptions& options, const Context& context) {
  Runtime runtime = openRuntime(context);
  return runtime.run([&] { return tuneWith(model, truth, options, runtime); });
}

struct Detector::State {
  Model model;
  Context context;
  Runtime runtime = openRuntime(context);
  std::unique_ptr<ObjectDetector> detector =
      runtime.run([this] { return makeMovingDetector(model.data(), runtime); });
};

Detector::Detector(const Model& model, const Context& context) : state_(new State{model, context}) {}

std::vector<Detection> Detector::detect(const cv::Mat& image, const DetectOptions& options) const {
  const DetectionModel& model = state_->model.data();
  const DetectSettings settings = detectSettings(options, {&model, 1});
  const double mark = model.cascade ? model.cascade->stages().back().passMark : 0;
  std::vector<Detection> detections;
  for (const WindowGroup& found :
       state_->runtime.run([&] { return state_->detector->detect(asGreyOrBgr(image), settings); })) {
    detections.push_back({asCvRect(found.box), found.score(),
                          settings.runsWhole(model) ? model.whole->labels[found.label] : model.label,
                          found.windows, found.ownScore.value_or(mark + found.margin)});
  }
  return detections;
}

void Detector::expectImages(size_t count) const { state_->detector->expectImages(count); }
const Model& Detector::model() const { return state_->model; }
const Context& Detector::context() const { return state_->context; }
std::string Detector::device() const { return state_->detector->device; }

}  // namespace cascade
