#include "samples/dataset/boxes.hpp"

namespace cascade {
namespace {

cv::Rect pixelBox(const Annotation& object, cv::Size image) {
  const auto edge = [&](double value, int side) {
    constexpr double farOutside = 1e8;
    const double pixels = object.relative ? value * side : value;
    return std::isnan(pixels) ? 0 : cvRound(std::clamp(pixels, -farOutside, farOutside));
  };
  const cv::Point corner(edge(object.box.x, image.width), edge(object.box.y, image.height));
  return {corner.x, corner.y, edge(object.box.x + object.box.width, image.width) - corner.x,
          edge(object.box.y + object.box.height, image.height) - corner.y};
}

double areaOf(cv::Rect box) { return static_cast<double>(box.width) * box.height; }

bool isMostlyOutside(cv::Rect box, cv::Size image) {
  return 2 * areaOf(box & cv::Rect({}, image)) <= areaOf(box);
}

/// The image cut along every edge of the boxes, into cells that are either free or taken.
class CellGrid {
 public:
  CellGrid(cv::Size image, const std::vector<cv::Rect>& boxes) : xs_{0, image.width}, ys_{0, image.height} {
    for (const cv::Rect& box : boxes) {
      xs_.insert(xs_.end(), {box.x, box.br().x});
      ys_.insert(ys_.end(), {box.y, box.br().y});
    }
    for (std::vector<int>* edges : {&xs_, &ys_}) {
      std::ranges::sort(*edges);
      edges->erase(std::unique(edges->begin(), edges->end()), edges->end());
    }
    taken_ = cv::Mat1b::zeros(static_cast<int>(ys_.size()) - 1, static_cast<int>(xs_.size()) - 1);
    for (const cv::Rect& box : boxes) take(box);
  }

  void take(cv::Rect box) {
    const auto index = [](const std::vector<int>& edges, int at) {
      return static_cast<int>(std::ranges::lower_bound(edges, at) - edges.begin());
    };
    taken_(cv::Range(index(ys_, box.y), index(ys_, box.br().y)),
           cv::Range(index(xs_, box.x), index(xs_, box.br().x))) = 1;
  }

  /// Row by row, the largest rectangle under the outline of the free heights. Empty if none holds `window`.
  cv::Rect largestFree(Size window) const {
    cv::Rect best;
    std::vector<int> heights(xs_.size());     // the last stays 0, and closes each row
    std::vector<std::pair<int, int>> rising;  // where a height starts, and that height
    for (int row = 0; row < taken_.rows; ++row) {
      for (int column = 0; column <= taken_.cols; ++column) {
        int& height = heights[column];
        height = column == taken_.cols || taken_(row, column) != 0 ? 0 : height + ys_[row + 1] - ys_[row];
        int left = xs_[column];
        for (; !rising.empty() && rising.back().second >= height; rising.pop_back()) {
          left = rising.back().first;
          const cv::Rect free(left, ys_[row + 1] - rising.back().second, xs_[column] - left,
                              rising.back().second);
          if (Size{free.width, free.height}.holds(window) && areaOf(free) > areaOf(best)) best = free;
        }
        if (height > 0) rising.emplace_back(left, height);
      }
    }
    return best;
  }

 private:
  std::vector<int> xs_;
  std::vector<int> ys_;
  cv::Mat1b taken_;
};

}  // namespace

std::vector<PlacedBox> trainingBoxes(const ImageEntry& entry, cv::Size image, Findings& findings) {
  const cv::Rect whole({}, image);
  if (!entry.annotated) return {{whole, entry.origin}};
  std::vector<PlacedBox> boxes;
  for (const Annotation& object : entry.objects) {
    if (object.ignored) continue;
    const cv::Rect box = pixelBox(object, image);
    const auto note = [&](Flaw flaw) {
      findings.push_back({flaw, fmt::format("{} ({} {} {} {} in {}x{})", object.origin, box.x, box.y,
                                            box.width, box.height, image.width, image.height)});
    };
    if (box.empty()) {
      note(Flaw::emptyBox);
    } else if (isMostlyOutside(box, image)) {
      note(Flaw::outsideBox);
    } else {
      if ((box & whole) != box) note(Flaw::clippedBox);
      boxes.push_back({box & whole, object.origin, object.label});
    }
  }
  return boxes;
}

std::vector<cv::Rect> unusedBoxes(const ImageEntry& entry, cv::Size image, bool all) {
  std::vector<cv::Rect> boxes;
  for (const Annotation& object : entry.objects) {
    const cv::Rect given = pixelBox(object, image);
    if (!all && !object.ignored && !given.empty() && !isMostlyOutside(given, image)) continue;
    // Corners in the wrong order make no positive, but there is still an object between them.
    const cv::Rect box = cv::Rect(given.tl(), given.br()) & cv::Rect({}, image);
    if (!box.empty()) boxes.push_back(box);
  }
  return boxes;
}

std::vector<cv::Rect> partsWithoutObjects(const ImageEntry& entry, cv::Size image, Size window) {
  // Many boxes grow to a coarse pitch, or the grid would grow with the square of their number.
  constexpr int mostCells = 256;
  const cv::Size pitch = 2 * entry.objects.size() < mostCells
                             ? cv::Size(1, 1)
                             : cv::Size(divideUp(image.width, mostCells), divideUp(image.height, mostCells));
  std::vector<cv::Rect> boxes = unusedBoxes(entry, image, true);
  for (cv::Rect& box : boxes) {
    box = cv::Rect(cv::Point(box.x / pitch.width * pitch.width, box.y / pitch.height * pitch.height),
                   cv::Point(roundUp(box.br().x, pitch.width), roundUp(box.br().y, pitch.height)));
    box &= cv::Rect({}, image);
  }
  CellGrid grid(image, boxes);
  constexpr size_t mostParts = 16;
  std::vector<cv::Rect> parts;
  while (parts.size() < mostParts) {
    const cv::Rect part = grid.largestFree(window);
    if (part.empty()) break;
    grid.take(parts.emplace_back(part));
  }
  return parts;
}

}  // namespace cascade
