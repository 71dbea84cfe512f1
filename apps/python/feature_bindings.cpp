#include "apps/python/bindings.hpp"
#include "apps/python/gil.hpp"
#include "apps/python/keywords.hpp"
#include "features/hog/hog_file.hpp"
#include "gpu/interface/image_features.hpp"
#include "samples/io/output_guard.hpp"
#include "trainer/training/folder/training_folder.hpp"

namespace cascade::python {
namespace {

using Arrays = std::vector<py::object>;

Arrays arraysOf(const std::vector<cv::Mat>& matrices) {
  Arrays arrays;
  std::ranges::transform(matrices, std::back_inserter(arrays), arrayOf);
  return arrays;
}

/// Opening a GPU takes long.
template <class Worker, class... Arguments>
Worker madeOn(const std::string& device, const Arguments&... arguments) {
  return withoutGil([&] { return Worker(arguments..., Device(device)); });
}

Arrays computeHog(Hog& hog, const Arrays& images, Pair stride, Pair padding,
                  const std::vector<Pair>& locations) {
  const Matrices pixels(images);
  HogWindows windows{sizeOf(stride), sizeOf(padding)};
  std::ranges::transform(locations, std::back_inserter(windows.locations), pointOf);
  return arraysOf(withoutGil([&] { return hog.compute(pixels.all(), windows); }));
}

py::list detectByHog(Hog& hog, const Arrays& images, const Keywords& keywords) {
  const Matrices pixels(images);
  const auto given = optionsFrom<DetectOptions>(keywords);
  const HogSearch usual;
  const HogSearch search{given.hitThreshold.value_or(usual.hitThreshold),
                         given.stride.value_or(usual.stride),
                         given.padding.value_or(usual.padding),
                         given.scaleFactor.value_or(usual.scale),
                         given.minNeighbors.value_or(usual.groupThreshold),
                         given.minSize,
                         given.maxSize,
                         given.levels.value_or(usual.levels)};
  py::list lists;
  for (const auto& detections : withoutGil([&] { return hog.detect(pixels.all(), search); })) {
    py::list rows;
    for (const auto& [box, score, windows] : detections)
      rows.append(py::make_tuple(tupleOf(box), score, windows, score));
    lists.append(rows);
  }
  return lists;
}

void saveHog(const HogModel& model, const std::string& file, bool overwrite) {
  withoutGil([&] {
    OutputGuard guard;
    if (overwrite) guard.allowOverwriting();
    guard.reserve(TrainingFolder::dependsOn);
    guard.open(file, outputs::hogModel).write(hogFileText(model, file));
  });
}

void bindHog(py::module_& module) {
  py::class_<HogModel>(module, "HogModel")
      .def(py::init([](const std::array<Pair, 4>& sizes, int bins, double sigma, double clip, bool gamma,
                       bool signedGradient, int levels, const std::vector<float>& weights) {
        const auto [window, block, blockStride, cell] = sizes;
        return HogModel{sizeOf(window), sizeOf(block), sizeOf(blockStride), sizeOf(cell), bins,   sigma,
                        clip,           gamma,         signedGradient,      levels,       weights};
      }))
      .def_static("load",
                  [](const std::string& file) { return withoutGil([&] { return HogModel::load(file); }); })
      .def("save", saveHog)
      .def("descriptor_size", &HogModel::descriptorSize);
  py::class_<Hog>(module, "Hog")
      .def(py::init(&madeOn<Hog, HogModel>))
      .def("compute", computeHog)
      .def("detect", detectByHog);
}

/// x, y, size, angle, response, octave and the sign of the Laplacian, as image-features writes them.
using KeypointRow = std::array<float, 7>;

py::list pairsOf(const std::vector<SurfFeatures>& images) {
  py::list pairs;
  for (const auto& [keypoints, descriptors] : images) {
    cv::Mat1f rows(static_cast<int>(keypoints.size()), std::tuple_size_v<KeypointRow>);
    for (int row = 0; const cv::KeyPoint& point : keypoints) {
      std::ranges::copy(KeypointRow{point.pt.x, point.pt.y, point.size, point.angle, point.response,
                                    static_cast<float>(point.octave), static_cast<float>(point.class_id)},
                        rows[row++]);
    }
    pairs.append(py::make_tuple(arrayOf(rows), arrayOf(descriptors)));
  }
  return pairs;
}

py::list detectSurf(Surf& surf, const Arrays& images, const Arrays& masks) {
  const Matrices pixels(images);
  const Matrices allowed(masks, true);
  return pairsOf(withoutGil([&] { return surf.detect(pixels.all(), allowed.all()); }));
}

py::list describeSurf(Surf& surf, const Arrays& images, const std::vector<std::vector<KeypointRow>>& tables) {
  const Matrices pixels(images);
  std::vector<std::vector<cv::KeyPoint>> keypoints;
  for (const std::vector<KeypointRow>& rows : tables) {
    std::vector<cv::KeyPoint>& points = keypoints.emplace_back();
    for (const auto& [x, y, size, angle, response, octave, sign] : rows)
      points.emplace_back(x, y, size, angle, response, cvRound(octave), cvRound(sign));
  }
  return pairsOf(withoutGil([&] { return surf.describe(pixels.all(), keypoints); }));
}

void bindSurf(py::module_& module) {
  py::class_<Surf>(module, "Surf")
      .def(py::init([](const std::string& device, double threshold, int octaves, int layers, bool extended,
                       bool upright, int strongest) {
        return madeOn<Surf>(device, SurfOptions{threshold, octaves, layers, extended, upright, strongest});
      }))
      .def_static("is_built_in", &Surf::isBuiltIn)
      .def("detect", detectSurf)
      .def("describe", describeSurf);
}

/// Two kernels make a separable filter.
Filter makeFilter(const std::string& device, const Arrays& kernels, const std::optional<std::string>& format,
                  Pair anchor, double delta, int border, bool convolve) {
  const Matrices given(kernels);
  const FilterOptions options{format ? depthOf(*format) : -1, pointOf(anchor), delta, border, convolve};
  if (kernels.size() != 2) return madeOn<Filter>(device, given.all().at(0).clone(), options);
  return withoutGil(
      [&] { return Filter::separable(given[0].clone(), given[1].clone(), options, Device(device)); });
}

Arrays applyFilter(Filter& filter, const Arrays& images) {
  const Matrices pixels(images);
  return arraysOf(withoutGil([&] { return filter.apply(pixels.all()); }));
}

}  // namespace

void bindFeatures(py::module_& module) {
  bindHog(module);
  bindSurf(module);
  py::class_<Filter>(module, "Filter").def(py::init(&makeFilter)).def("apply", applyFilter);
}

}  // namespace cascade::python
