#include "trainer/report/reports.hpp"

#include <sstream>

#include "samples/io/image_file.hpp"
#include "trainer/report/drawings.hpp"
#include "trainer/report/sections.hpp"

namespace cascade {
namespace {

// Without the characters that XML escapes, which a browser would not turn back inside <style>.
constexpr const char* styleSheet = R"(
:root { color-scheme: light dark; --line: #8884; --faint: #888; --mark: #e69f0030 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1060px; margin: 2em auto; padding: 0 1em }
h1, h2, h3 { line-height: 1.25; font-weight: 600 }
h2 { margin-top: 2.2em; padding-bottom: .3em; border-bottom: 2px solid var(--line) }
h3 { margin: 1.5em 0 .4em; font-size: 1.05em }
h2, p, td:first-child { overflow-wrap: anywhere }
p { margin: .4em 0 }
section { overflow-x: auto; break-inside: avoid }
.columns { columns: 2 490px; column-gap: 3em }
table { border-collapse: collapse; margin: .6em 0; font-variant-numeric: tabular-nums; font-size: .93em }
th, td { padding: .15em .55em; text-align: right; border-bottom: 1px solid var(--line) }
th { vertical-align: bottom; font-weight: 600; line-height: 1.25 }
th:first-child, td:first-child { text-align: left }
.marked { background: var(--mark); font-weight: 600 }
.note, figcaption span { color: var(--faint) }
.charts { display: flex; flex-wrap: wrap; gap: 1em 2em; margin-top: 1.5em }
.chart { flex: 1 1 380px; max-width: 520px; font-size: 13px }
.chart text { fill: currentColor }
.grid { stroke: var(--line) }
polyline { fill: none; stroke-width: 2; stroke-linejoin: round }
.legend span { display: inline-block; border-left: 1.2em solid; padding-left: .5em; margin-right: 1.5em; line-height: 1.1 }
.gallery { display: flex; flex-wrap: wrap; gap: 12px 18px }
.pair { display: flex; gap: 6px; padding: 6px; align-items: end; border: 1px solid var(--line); border-radius: 6px }
figure { margin: 0; width: 112px; font-size: 12px; line-height: 1.3 }
figure img { display: block; border-radius: 4px; margin-bottom: 3px }
figcaption span { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
summary { cursor: pointer; padding: .1em 0 }
.features { display: flex; flex-wrap: wrap; gap: 4px; margin: .3em 0 .8em }
.features svg { height: 76px }
.features path { stroke-width: 1px; vector-effect: non-scaling-stroke }
.minus { fill: #0072b280; stroke: #0072b2 }
.plus { fill: #ffa500b0; stroke: #d55e00 }
.hidden { position: absolute; width: 0; height: 0 }
)";

void addSection(Markup parent, const Section& section) {
  Markup block = parent.add("section");
  block.add("h3", section.title);
  for (const std::string& paragraph : section.paragraphs) block.add("p", paragraph);
  if (section.table.empty()) return;
  Markup table = block.add("table");
  for (size_t i = 0; i < section.table.size(); ++i) {
    Markup row = table.add("tr");
    if (i > 0 && i == section.markedRow) row.set("class", "marked");
    for (const std::string& cell : section.table[i]) row.add(i == 0 ? "th" : "td", cell);
  }
}

void addFigure(Markup parent, const cv::Mat& thumbnail, const std::string& caption, const std::string& image,
               const std::string& title) {
  Markup figure = parent.add("figure").set("title", title);
  figure.add("img").set("src", dataUrl(thumbnail, "jpeg")).set("alt", caption);
  figure.add("figcaption", caption).add("span", std::filesystem::path(image).filename().string());
}

void addGallery(Markup parent, const std::string& title, const Gallery& gallery, size_t total,
                size_t most = Gallery::capacity) {
  const size_t shown = std::min(most, gallery.items().size());
  parent.add("h3", title);
  parent.add("p", total == 0 ? "There are none." : fmt::format("{} of {}.", shown, total))
      .set("class", "note");
  Markup figures = parent.add("div").set("class", "gallery");
  for (const auto& [rank, image, caption, box, thumbnail] : std::span(gallery.items()).first(shown)) {
    addFigure(figures, thumbnail, caption, image,
              fmt::format("{} at {}, {}, {}x{}", image, box.x, box.y, box.width, box.height));
  }
}

void addLeakage(Markup body, const ValidationResults& validation, const Leakage& leakage) {
  addSection(body, leakageSection(validation, leakage));
  Markup pairs = body.add("div").set("class", "gallery");
  for (const LeakedImage& copy :
       std::span(leakage.copies).first(std::min(leakage.copies.size(), Gallery::capacity))) {
    Markup pair = pairs.add("div").set("class", "pair");
    const auto addSide = [&](const char* caption, const std::string& image, const cv::Mat& sketch) {
      addFigure(pair, shrunkTo(sketch, 112), caption, image, image);
    };
    addSide("test", copy.test, copy.testSketch);
    addSide("training", copy.training, copy.trainingSketch);
  }
}

void addModel(Markup body, const ValidationResults& validation, const CheckResults& checks, size_t number) {
  const ModelFigures& figures = validation.models[number];
  body.add("h2", figures.contender.name);
  const Markup columns = body.add("div").set("class", "columns");
  for (const Section& section : modelSections(validation, figures)) addSection(columns, section);
  for (const Section& section : checkSections(validation, checks, number)) addSection(columns, section);
  const CurvePoint point = figures.point();
  constexpr size_t examplesOfOutcome = 16;
  for (const auto& [outcome, gallery] : figures.measured.missesByOutcome)
    addGallery(body, "Missed: " + describeOutcome(outcome, figures.contender.kind), gallery,
               figures.outcomes.at(outcome), examplesOfOutcome);
  if (figures.measured.missesByOutcome.empty())
    addGallery(body, "The largest misses", figures.measured.misses, validation.objectCount - point.hits);
  addGallery(body, "The strongest false positives", figures.measured.falsePositives, point.falsePositives);
  if (checks.hog && figures.contender.model) {
    const Reranking& reranking = checks.hog->models[number];
    addGallery(body, "Likely unlabelled objects", reranking.gallery, reranking.unlabelled.size());
  }
  if (figures.grouped().stages.empty()) return;
  body.add("h3", figures.cascadeAlone ? "Features of cascade.xml" : "Features");
  drawFeatures(body, figures.grouped(), fmt::format("mean{}", number));
}

}  // namespace

std::string htmlReport(const ValidationResults& validation, const CheckResults& checks) {
  pugi::xml_document document;
  document.append_child(pugi::node_doctype).set_value("html");
  Markup html = Markup(document).add("html").set("lang", "en");
  Markup head = html.add("head");
  head.add("meta").set("charset", "utf-8");
  head.add("meta").set("name", "viewport").set("content", "width=device-width");
  head.add("title", "Cascade validation");
  head.add("style", styleSheet);
  Markup body = html.add("body");
  body.add("h1", "Cascade validation");
  for (const Section& section : overviewSections(validation)) addSection(body, section);
  drawCurves(body, validation);
  if (checks.leakage) addLeakage(body, validation, *checks.leakage);
  for (size_t number = 0; number < validation.models.size(); ++number)
    addModel(body, validation, checks, number);

  std::ostringstream page;
  // HTML has no <div/>, and it passes over a stray </img>.
  document.save(page, "",
                pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return page.str();
}

}  // namespace cascade
