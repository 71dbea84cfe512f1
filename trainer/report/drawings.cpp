#include "trainer/report/drawings.hpp"

#include <yaml-cpp/binary.h>

#include <opencv2/imgcodecs.hpp>

namespace cascade {
namespace {

const char* colourOf(size_t model) {
  // Okabe and Ito's colours, which colour-blind readers can tell apart.
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777"};
  return colours[model % colours.size()];
}

struct ChartAxis {
  const char* title;
  double CurvePoint::* value;
  std::vector<double> ticks;
  bool logarithmic = false;

  /// From 0 to 1.
  double placeOf(double number) const {
    const auto scaled = [&](double x) { return logarithmic ? std::log(x) : x; };
    return (scaled(std::clamp(number, ticks.front(), ticks.back())) - scaled(ticks.front())) /
           (scaled(ticks.back()) - scaled(ticks.front()));
  }
};

void drawChart(Markup parent, const ValidationResults& validation, const ChartAxis& across,
               const ChartAxis& up) {
  const cv::Rect2d plot(52, 12, 412, 280);
  const auto x = [&](double value) { return plot.x + plot.width * across.placeOf(value); };
  const auto y = [&](double value) { return plot.br().y - plot.height * up.placeOf(value); };
  Markup svg = parent.add("svg").set("class", "chart").set("viewBox", "0 0 480 336").set("role", "img");
  svg.add("title", fmt::format("{} against {}", up.title, across.title));
  const auto label = [&](const std::string& text, double atX, double atY, const char* anchor) {
    return svg.add("text", text).set("x", atX).set("y", atY).set("text-anchor", anchor);
  };
  std::string grid;
  for (const double tick : across.ticks) {
    grid += fmt::format("M{:.1f} {}v{}", x(tick), plot.y, plot.height);
    label(fmt::format("{:g}", tick), x(tick), plot.br().y + 17, "middle");
  }
  for (const double tick : up.ticks) {
    grid += fmt::format("M{} {:.1f}h{}", plot.x, y(tick), plot.width);
    label(fmt::format("{:g}", tick), plot.x - 7, y(tick) + 4, "end");
  }
  svg.add("path").set("class", "grid").set("d", grid);
  label(across.title, plot.x + plot.width / 2, plot.br().y + 37, "middle");
  label(up.title, -plot.y - plot.height / 2, 15, "middle").set("transform", "rotate(-90)");

  for (size_t model = 0; model < validation.models.size(); ++model) {
    const Curve& curve = validation.models[model].curve;
    std::string line;
    std::string last;
    for (const CurvePoint& point : curve.points()) {
      if (point.*across.value > across.ticks.back()) break;
      std::string next = fmt::format("{:.1f},{:.1f} ", x(point.*across.value), y(point.*up.value));
      if (next != last) line += last = std::move(next);
    }
    svg.add("polyline").set("points", line).set("stroke", colourOf(model));
    const CurvePoint chosen = validation.models[model].point();
    svg.add("circle")
        .set("cx", x(chosen.*across.value))
        .set("cy", y(chosen.*up.value))
        .set("r", 4)
        .set("fill", colourOf(model));
  }
}

std::string outlineOf(Rect box, bool tilted) {
  if (!tilted) return fmt::format("M{} {}h{}v{}h-{}z", box.x, box.y, box.width, box.height, box.width);
  return fmt::format("M{0} {1}l{2} {2}l-{3} {3}l-{2}-{2}z", box.x, box.y, box.width, box.height);
}

void drawFeature(Markup svg, const FlatNode& node, FeatureType type) {
  const auto shape = [&](const char* style, const std::string& outline) {
    svg.add("path").set("class", style).set("d", outline);
  };
  if (type == FeatureType::lbp) {
    const auto [x, y, width, height] = node.lbp.cell;
    shape("minus", outlineOf({x, y, 3 * width, 3 * height}, false));
    shape("plus", outlineOf({x + width, y + height, width, height}, false));
    return;
  }
  for (int i = 0; i < node.haar.boxCount(); ++i)
    shape(node.haar.weights[i] < 0 ? "minus" : "plus", outlineOf(node.haar.boxes[i], node.haar.tilted));
}

}  // namespace

std::string dataUrl(const cv::Mat& image, const std::string& format) {
  std::vector<uint8_t> bytes;
  cv::imencode("." + format, image, bytes, {cv::IMWRITE_JPEG_QUALITY, 85});
  return fmt::format("data:image/{};base64,{}", format, YAML::EncodeBase64(bytes.data(), bytes.size()));
}

void drawCurves(Markup parent, const ValidationResults& validation) {
  const std::vector<double> shares{0, 0.2, 0.4, 0.6, 0.8, 1};
  const ChartAxis recall{"recall", &CurvePoint::recall, shares};
  Markup charts = parent.add("div").set("class", "charts");
  drawChart(charts, validation, recall, {"precision", &CurvePoint::precision, shares});
  drawChart(charts, validation,
            {"false positives per image", &CurvePoint::falsePerImage, {0.01, 0.03, 0.1, 0.3, 1, 3, 10}, true},
            recall);
  Markup legend = parent.add("p").set("class", "legend");
  for (size_t model = 0; model < validation.models.size(); ++model)
    legend.add("span", validation.labelOf(validation.models[model]))
        .set("style", fmt::format("border-color:{}", colourOf(model)));
  parent.add("p", "The dots mark the settings of the summary.").set("class", "note");
}

void drawFeatures(Markup parent, const ModelFigures& figures, const std::string& id) {
  const CascadeView cascade = figures.contender.model->cascade->view();
  const cv::Mat found = figures.measured.meanFound.picture();
  const cv::Mat mean = found.empty() ? figures.measured.meanObject.picture() : found;
  parent
      .add("p", fmt::format("Over the mean of {}. {}",
                            found.empty() ? "the true boxes" : "the objects that were found",
                            cascade.type == FeatureType::lbp
                                ? "The orange cell is compared with the eight around it."
                                : "Orange is added and blue is subtracted."))
      .set("class", "note");
  parent.add("svg")
      .set("class", "hidden")
      .add("defs")
      .add("image")
      .set("id", id)
      .set("width", cascade.window.width)
      .set("height", cascade.window.height)
      .set("href", dataUrl(mean, "png"));
  for (int number = 0; number < cascade.stageCount; ++number) {
    const FlatStage stage = cascade.stages[number];
    Markup details = parent.add("details");
    if (number < 3) details.set("open", "");
    details.add("summary", fmt::format("Stage {}: {} features", number, stage.endNode - stage.firstNode));
    Markup tiles = details.add("div").set("class", "features");
    for (int node = stage.firstNode; node < stage.endNode; ++node) {
      Markup svg = tiles.add("svg").set(
          "viewBox", fmt::format("0 0 {} {}", cascade.window.width, cascade.window.height));
      svg.add("use").set("href", "#" + id);
      drawFeature(svg, cascade.nodes[node], cascade.type);
    }
  }
}

}  // namespace cascade
