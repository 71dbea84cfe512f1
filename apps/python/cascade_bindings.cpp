#include "apps/python/bindings.hpp"
#include "apps/python/gil.hpp"
#include "apps/python/keywords.hpp"
#include "apps/python/watched_run.hpp"
#include "trainer/training/folder/assessment_text.hpp"

namespace cascade::python {
namespace {

using py::literals::operator""_a;

py::dict dictOf(const ClassFigures& figures) {
  return py::dict("label"_a = readable(figures.label), "objects"_a = figures.objects,
                  "recall"_a = figures.recall, "precision"_a = figures.precision,
                  "false_positives_per_image"_a = figures.falsePerImage,
                  "average_precision"_a = figures.averagePrecision,
                  "coco_average_precision"_a = figures.cocoAveragePrecision);
}

py::dict dictOf(const Figures& figures) {
  py::list classes;
  for (const ClassFigures& each : figures.classes) classes.append(dictOf(each));
  return py::dict(
      "recall"_a = figures.recall, "precision"_a = figures.precision,
      "false_positives_per_image"_a = figures.falsePerImage, "average_precision"_a = figures.averagePrecision,
      "mean_recall"_a = figures.meanRecall, "best_min_neighbors"_a = figures.bestMinNeighbors,
      "coco_average_precision"_a = figures.cocoAveragePrecision, "min_score"_a = figures.minScore,
      "best_min_score"_a = figures.bestMinScore, "classes"_a = classes, "confusions"_a = figures.confusions);
}

py::dict dictOf(const Validation& validation) {
  py::list models;
  for (const Figures& figures : validation.models) models.append(dictOf(figures));
  py::list failedGates;
  for (const std::string& gate : validation.failedGates) failedGates.append(readable(gate));
  return py::dict("models"_a = models, "failed_gates"_a = failedGates, "text"_a = readable(validation.text),
                  "report"_a = readable(validation.json));
}

py::dict dictOf(const Timings& timings) {
  return py::dict("decoding"_a = timings.decoding.count(), "mining"_a = timings.mining.count(),
                  "evaluation"_a = timings.evaluation.count(), "search"_a = timings.search.count(),
                  "saving"_a = timings.saving.count(), "refining"_a = timings.refining.count());
}

py::dict dictOf(const TrainResult& result) {
  return py::dict("model"_a = result.model, "reason"_a = stopKey(result.reason),
                  "assessment"_a = result.assessment ? jsonText(assessmentJson(*result.assessment)) : "null",
                  "validation"_a = result.validation ? py::object(dictOf(*result.validation)) : py::none(),
                  "timings"_a = dictOf(result.timings));
}

// These two copy their data sets, to which another thread may add in the meantime.
py::object trainWatched(Dataset positives, const Keywords& keywords, const py::function& listener) {
  assignReading(positives, keywords);
  const auto options = optionsFrom<TrainOptions>(keywords);
  std::optional<TrainResult> result;
  runWatched(optionsFrom<Context>(keywords), listener,
             [&](const Context& context) { result = train(positives, options, context); });
  return result ? py::object(dictOf(*result)) : py::none();
}

py::dict validateWatched(const std::vector<Model>& models, Dataset truth, const Keywords& keywords,
                         const py::function& listener) {
  assignReading(truth, keywords);
  const auto options = optionsFrom<ValidateOptions>(keywords);
  Validation validation;
  runWatched(optionsFrom<Context>(keywords), listener,
             [&](const Context& context) { validation = validate(models, truth, options, context); });
  return dictOf(validation);
}

/// Keeps the library's messages, which may come on any thread, until Python asks for them.
class ListeningDetector {
 public:
  ListeningDetector(const Model& model, const Keywords& keywords)
      : detector_(open(model, optionsFrom<Context>(keywords))) {}

  py::list detect(const py::object& image, const Keywords& keywords) const {
    const Matrices pixels({image});
    const auto options = optionsFrom<DetectOptions>(keywords);
    py::list rows;
    for (const Detection& found : withoutGil([&] { return detector_.detect(pixels[0], options); }))
      rows.append(py::make_tuple(tupleOf(found.box), found.score, found.windows, found.weight,
                                 readable(found.label)));
    return rows;
  }

  std::vector<std::string> takeEvents() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(events_, {});
  }

  py::str device() const { return readable(detector_.device()); }

 private:
  Detector open(const Model& model, Context context) {
    context.onEvent = [this](const Event& event) {
      const std::scoped_lock lock(mutex_);
      if (std::holds_alternative<Message>(event)) events_.push_back(jsonText(EventJson()(event)));
    };
    return withoutGil([&] { return Detector(model, context); });
  }

  std::mutex mutex_;
  std::vector<std::string> events_;
  Detector detector_;
};

void addPicture(Dataset& data, const py::object& image, const std::optional<std::vector<Box>>& boxes,
                const std::vector<std::string>& labels) {
  const Matrices pixels({image});
  std::vector<cv::Rect> rectangles;
  for (const auto& [x, y, width, height] : boxes.value_or(std::vector<Box>()))
    rectangles.emplace_back(x, y, width, height);
  boxes || !labels.empty() ? data.add(pixels[0], rectangles, labels) : data.add(pixels[0]);
}

}  // namespace

void bindCascades(py::module_& module) {
  py::class_<Dataset>(module, "Dataset")
      .def(py::init(
          [](const std::vector<std::string>& paths) { return Dataset{{paths.begin(), paths.end()}}; }))
      .def_static("open",
                  [](const std::string& path, const Keywords& keywords) {
                    return Dataset::open(path, optionsFrom<ReadOptions>(keywords));
                  })
      .def("add", addPicture)
      .def("split", &Dataset::split);

  py::class_<Model>(module, "Model")
      .def_static("load",
                  [](const std::string& path) { return withoutGil([&] { return Model::load(path); }); })
      .def("save", [](const Model& model, const std::string& path,
                      bool overwrite) { withoutGil([&] { model.save(path, overwrite); }); })
      .def("window",
           [](const Model& model) { return std::pair(model.window().width, model.window().height); })
      .def("stage_count", &Model::stageCount)
      .def("label", [](const Model& model) { return readable(model.label()); })
      .def("labels",
           [](const Model& model) {
             py::list labels;
             for (const std::string& label : model.labels()) labels.append(readable(label));
             return labels;
           })
      .def("is_whole", &Model::isWhole);

  py::class_<ListeningDetector>(module, "Detector")
      .def(py::init<const Model&, const Keywords&>())
      .def("detect", &ListeningDetector::detect)
      .def("take_events", &ListeningDetector::takeEvents)
      .def("device", &ListeningDetector::device);

  module.def("train", trainWatched);
  module.def("validate", validateWatched);
}

}  // namespace cascade::python
