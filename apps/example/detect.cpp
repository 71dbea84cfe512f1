// Runs a whole detector with nothing but OpenCV, 4.6 or later, and gives the boxes of detect-objects.
// It does what the folder's detect.py does. docs/deployment.md says how to build it.

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <opencv2/dnn.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <sstream>
#include <tuple>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/xobjdetect.hpp>
#else
#include <opencv2/objdetect.hpp>
#endif

namespace {

constexpr double leastScore = 0.001;       // a less likely box is forgotten
constexpr double crowdedShare = 1.0 / 32;  // while a batch has this share of new objects, another is taken
constexpr int mostBatches = 64;
constexpr double sameBox = 0.6;        // corrected boxes that overlap more are taken for the same
constexpr double varianceFloor = 100;  // keeps the noise of a flat crop from being amplified

struct Box {
  cv::Rect2d rect;
  double score = 0;
  int label = 0;
  std::vector<double> logits = {};  // of each label, once the refiner has looked at it
};
using Boxes = std::vector<Box>;

cv::Rect2d scaled(cv::Rect2d box, double factor) {
  return {box.x + box.width * (1 - factor) / 2, box.y + box.height * (1 - factor) / 2, box.width * factor,
          box.height * factor};
}

/// Appends `box`, unless it overlaps one that is there by more.
void keepUnlessHidden(Boxes& kept, const Box& box, double mostOverlap) {
  const auto hides = [&mine = box.rect, mostOverlap](const Box& other) {
    const double across = std::min(mine.br().x, other.rect.br().x) - std::max(mine.x, other.rect.x);
    const double down = std::min(mine.br().y, other.rect.br().y) - std::max(mine.y, other.rect.y);
    const double shared = std::max(across, 0.0) * std::max(down, 0.0);
    return shared / (mine.area() + other.rect.area() - shared) > mostOverlap;
  };
  if (std::none_of(kept.begin(), kept.end(), hides)) kept.push_back(box);
}

/// The likely boxes that no likelier one hides, the best first.
Boxes best(Boxes boxes, double least, double mostOverlap) {
  std::stable_sort(boxes.begin(), boxes.end(), [](const Box& a, const Box& b) { return a.score > b.score; });
  Boxes kept;
  for (const Box& box : boxes) {
    if (box.score >= least) keepUnlessHidden(kept, box, mostOverlap);
  }
  return kept;
}

cv::Mat withChannels(const cv::Mat& image, int channels) {
  if (image.channels() == channels) return image;
  cv::Mat converted;
  cv::cvtColor(image, converted, channels == 1 ? cv::COLOR_BGR2GRAY : cv::COLOR_GRAY2BGR);
  return converted;
}

/// A cascade proposes windows, and a small network judges them and corrects their boxes.
class Detector {
 public:
  explicit Detector(const std::string& folder)
      : settings_(folder + "/detector.json", cv::FileStorage::READ),
        proposals_(folder + "/proposals.xml"),
        refiner_(cv::dnn::readNetFromONNX(folder + "/refiner.onnx")) {
    if (!settings_.isOpened() || settings_["format_version"].real() != 1 || proposals_.empty())
      throw std::runtime_error(folder + " has no whole detector of format 1");
  }

  /// The objects in a grey or BGR image of bytes, the likeliest first, in whole pixels.
  Boxes detect(const cv::Mat& image) {
    levels_ = {withChannels(image, settings_["crop"]["channels"])};
    const Boxes candidates = best(firstLook(rankedWindows(withChannels(image, 1))), leastScore, sameBox);
    Boxes found = best(look(candidates, settings_["mirrors"].real() != 0),
                       std::max(leastScore, search("min_score").real()), search("overlap"));
    for (Box& box : found) {
      const auto nearest = [](double at, int least, int most) {
        return std::clamp(cvFloor(at + 0.5), least, most);
      };
      const cv::Point corner(nearest(box.rect.x, 0, image.cols - 1), nearest(box.rect.y, 0, image.rows - 1));
      box.rect = cv::Rect(corner, cv::Point(nearest(box.rect.br().x, corner.x + 1, image.cols),
                                            nearest(box.rect.br().y, corner.y + 1, image.rows)));
    }
    return found;
  }

  std::string labelOf(const Box& box) const { return settings_["labels"][box.label]; }

 private:
  cv::FileNode search(const char* name) const { return settings_["search"][name]; }

  /// The windows that pass the cascade, without their margin, by the last stage's sum.
  Boxes rankedWindows(const cv::Mat& grey) {
    cv::Size least, most;
    search("min_window") >> least;
    search("max_window") >> most;
    std::vector<cv::Rect> found;
    std::vector<int> depths;
    std::vector<double> sums;
    proposals_.detectMultiScale(grey, found, depths, sums, search("scale_factor"), 0, 0, least, most, true);
    Boxes windows;
    for (size_t i = 0; i < found.size(); ++i) windows.push_back({found[i], sums[i]});
    const auto rank = [](const Box& box) {
      return std::tuple(-box.score, box.rect.width, box.rect.height, box.rect.y, box.rect.x);
    };
    std::sort(windows.begin(), windows.end(), [&](const Box& a, const Box& b) { return rank(a) < rank(b); });
    const double margin = settings_["margin"];
    for (Box& window : windows) window.rect = scaled(window.rect, 1 / margin);
    return windows;
  }

  /// The verdicts on the best windows, in as many batches as keep bringing new objects.
  Boxes firstLook(const Boxes& windows) {
    const int count = search("windows");
    const double windowOverlap = search("window_overlap");
    Boxes chosen, verdicts, objects;
    auto next = windows.begin();
    for (int batch = 0; batch < mostBatches; ++batch) {
      const size_t first = chosen.size();
      const size_t before = objects.size();
      while (next != windows.end() && chosen.size() < first + count)
        keepUnlessHidden(chosen, *next++, windowOverlap);
      for (const Box& verdict : look({chosen.begin() + first, chosen.end()}, false)) {
        verdicts.push_back(verdict);
        if (verdict.score >= 0.5) keepUnlessHidden(objects, verdict, search("overlap"));
      }
      if (objects.size() - before < std::max(2.0, crowdedShare * count)) break;
    }
    return verdicts;
  }

  /// Each box corrected, with its likeliest label and that label's probability. An earlier look counts for
  /// half.
  Boxes look(Boxes boxes, bool bothWays) {
    if (boxes.empty()) return boxes;
    const int ways = bothWays ? 2 : 1;
    const double context = settings_["context"];
    std::vector<cv::Mat> crops(ways * boxes.size());
    for (size_t i = 0; i < boxes.size(); ++i) {
      std::tie(crops[ways * i], boxes[i].rect) = crop(scaled(boxes[i].rect, context));
      if (bothWays) cv::flip(crops[2 * i], crops[2 * i + 1], 1);
    }
    refiner_.setInput(cv::dnn::blobFromImages(crops));
    // A row has a logit for each label, and then the left, top, right and bottom in shares of the crop.
    const cv::Mat1d rows = refiner_.forward();
    const int classes = rows.cols - 4;
    for (int i = 0; i < static_cast<int>(boxes.size()); ++i) {
      std::vector<double> row(rows[ways * i], rows[ways * i] + rows.cols);
      double* edges = &row[classes];
      if (bothWays) {
        const double* other = rows[2 * i + 1];
        for (int k = 0; k < classes; ++k) row[k] = (row[k] + other[k]) / 2;
        other += classes;
        const double turnedBack[] = {1 - other[2], other[1], 1 - other[0], other[3]};
        for (int k = 0; k < 4; ++k) edges[k] = (edges[k] + turnedBack[k]) / 2;
      }
      for (size_t k = 0; k < boxes[i].logits.size(); ++k) row[k] = (row[k] + boxes[i].logits[k]) / 2;
      const auto label = static_cast<int>(std::max_element(row.data(), edges) - row.data());
      double total = std::exp(-row[label]);  // the background's logit is 0
      for (int k = 0; k < classes; ++k) total += std::exp(row[k] - row[label]);
      const cv::Rect2d bounds = boxes[i].rect;
      const auto pointAt = [&](const double* shares, double least, double most) {
        return cv::Point2d(bounds.x + std::clamp(shares[0], least, most) * bounds.width,
                           bounds.y + std::clamp(shares[1], least, most) * bounds.height);
      };
      boxes[i] = {
          {pointAt(edges, -0.2, 0.45), pointAt(edges + 2, 0.55, 1.2)}, 1 / total, label, {row.data(), edges}};
    }
    return boxes;
  }

  /// A region's pixels for the refiner, and its exact bounds.
  std::pair<cv::Mat, cv::Rect2d> crop(cv::Rect2d region) {
    const int side = settings_["crop"]["side"];
    size_t halvings = 0;
    for (double area = region.area();
         area > 2.25 * side * side && std::min(levels_[halvings].rows, levels_[halvings].cols) >= 2;
         area /= 4) {
      if (++halvings < levels_.size()) continue;
      const cv::Size size = levels_.back().size() / 2;
      const cv::Mat even = levels_.back()(cv::Rect({}, size * 2));
      cv::resize(even, levels_.emplace_back(), size, 0, 0, cv::INTER_AREA);
    }
    const cv::Mat& level = levels_[halvings];
    const int scale = 1 << halvings;
    const auto nearest = [&](double at) { return cvFloor(at / scale + 0.5); };
    const cv::Point corner(nearest(region.x), nearest(region.y));
    const cv::Size size(std::max(1, nearest(region.br().x) - corner.x),
                        std::max(1, nearest(region.br().y) - corner.y));
    cv::Mat pixels;
    if ((cv::Rect(corner, size) & cv::Rect({}, level.size())).size() == size) {
      pixels = level(cv::Rect(corner, size));
    } else {  // the picture's edges repeat outward
      cv::warpAffine(level, pixels, cv::Matx23d(1, 0, -corner.x, 0, 1, -corner.y), size, cv::INTER_NEAREST,
                     cv::BORDER_REPLICATE);
    }
    cv::Mat values;
    pixels.convertTo(values, CV_32F);
    cv::resize(values, values, {side, side});
    cv::Scalar mean, deviation;
    cv::meanStdDev(values.reshape(1), mean, deviation);
    const double gain = 1 / std::sqrt(deviation[0] * deviation[0] + varianceFloor);
    values.convertTo(values, CV_32F, gain, -mean[0] * gain);
    return {values, cv::Rect(corner * scale, size * scale)};
  }

  cv::FileStorage settings_;
  cv::CascadeClassifier proposals_;
  cv::dnn::Net refiner_;
  std::vector<cv::Mat> levels_;  ///< the picture, and as many halvings of it as crops have needed
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: detect FOLDER PICTURE...");
  Detector detector(argv[1]);
  const auto field = [](const std::string& text) {
    return text.find_first_of(",\"\r\n") == std::string::npos
               ? text
               : (std::ostringstream() << std::quoted(text, '"', '"')).str();
  };
  std::cout << "image,x,y,width,height,score,label\n" << std::fixed << std::setprecision(4);
  for (const std::string& file : std::vector<std::string>(argv + 2, argv + argc)) {
    const cv::Mat image = cv::imread(file);
    if (image.empty()) throw std::runtime_error("cannot read " + file + " as a picture");
    for (const Box& box : detector.detect(image)) {
      const cv::Rect rect = box.rect;
      std::cout << field(file) << ',' << rect.x << ',' << rect.y << ',' << rect.width << ',' << rect.height
                << ',' << box.score << ',' << field(detector.labelOf(box)) << '\n';
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
