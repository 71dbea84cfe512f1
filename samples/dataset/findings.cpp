#include "samples/dataset/findings.hpp"

#include <fmt/ranges.h>

#include <map>

#include "features/base/errors.hpp"

namespace cascade {
namespace {

const char* describe(Flaw flaw) {
  switch (flaw) {
    case Flaw::unreadable: return "unreadable entries, skipped";
    case Flaw::smallerThanWindow: return "backgrounds smaller than the window, skipped";
    case Flaw::cutShort: return "files that are cut short";
    case Flaw::unlabelled: return "images without labels, used neither as positives nor as negatives";
    case Flaw::unlisted: return "images that the lists of splits leave out, not used";
    case Flaw::emptyBox: return "empty boxes, skipped";
    case Flaw::outsideBox: return "boxes mostly outside their image, skipped";
    case Flaw::clippedBox: return "boxes that cross the border, clipped";
    case Flaw::wrongShape: return "boxes far from the window's shape";
    case Flaw::enlarged: return "objects smaller than the window, enlarged";
    case Flaw::flat: return "positives too flat for OpenCV's Haar detector ever to find";
    case Flaw::duplicate: break;
  }
  return "duplicates";
}

}  // namespace

std::vector<std::string> summarise(const Findings& findings, size_t shown, const std::string& separator) {
  std::map<Flaw, std::vector<std::string_view>> places;
  for (const auto& [flaw, where] : findings) places[flaw].emplace_back(where);
  std::vector<std::string> lines;
  for (auto& [flaw, list] : places) {
    const size_t count = list.size();
    list.resize(std::min(count, shown));
    lines.push_back(fmt::format("{}: {}{}{}", describe(flaw), count, separator, fmt::join(list, separator)));
    if (count > shown) lines.back() += fmt::format("{}and {} more", separator, count - shown);
  }
  return lines;
}

std::vector<std::string> unreadableIn(const Findings& findings) {
  std::vector<std::string> places;
  for (const auto& [flaw, where] : findings) {
    if (flaw == Flaw::unreadable) places.push_back(where);
    if (flaw == Flaw::cutShort) places.push_back(where + " (cut short)");
  }
  return places;
}

void warnOf(const Findings& findings, const Log& log) {
  for (const std::string& line : summarise(findings)) log.warn("{}", line);
}

void failWith(const std::string& what, const Findings& findings) {
  throw Error("{}{}{}", what, findings.empty() ? "" : ". Found ", fmt::join(summarise(findings), ". Found "));
}

}  // namespace cascade
