// Which class a number in a detector's results means.

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "samples/formats/class_names.hpp"
#include "samples/formats/result_listing.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Names by their numbers, with where they come from.
struct Numbering {
  std::multimap<std::string, std::string> names;
  std::string source;

  Numbering(const NumberedLabels& labels, std::string from)
      : names(labels.begin(), labels.end()), source(std::move(from)) {}
  explicit Numbering(const ClassNames& list) : source(list.file.string()) {
    for (const auto& [number, name] : list.byNumber)
      names.emplace(fmt::to_string(number), name.empty() ? fmt::to_string(number) : name);
  }

  /// The same names, for numbers that start at 1.
  Numbering fromOne() const {
    Numbering moved({}, source);
    for (const auto& [number, name] : names)
      moved.names.emplace(fmt::to_string(numberIn(number).value_or(0) + 1), name);
    return moved;
  }

  bool knows(const std::vector<std::string>& numbers) const {
    return std::ranges::all_of(numbers, [&](const std::string& number) { return names.contains(number); });
  }

  void rename(ResultListing& listing) const {
    for (std::string& label : listing.labels) {
      const auto [first, end] = names.equal_range(label);
      if (first == end) {
        throw Error(
            "{} has the class {}, which {} does not name. Name the detector's classes with `result_names`",
            listing.path.string(), shortened(label), source);
      }
      for (auto other = first; other != end; ++other) {
        if (lowerCase(other->second) == lowerCase(first->second)) continue;
        throw Error(
            "{} has the class {}, which {} names both {} and {}. Name the detector's classes with "
            "`result_names`",
            listing.path.string(), shortened(label), source, shortened(first->second),
            shortened(other->second));
      }
      label = first->second;
    }
    for (const auto& [number, name] : names) listing.declared.push_back(name);
  }
};

ClassNames givenNames(const fs::path& file) {
  if (!mayNameClasses(file) && !hasExtension(file, ".txt"))
    throw UsageError(
        "`result_names` takes a data.yaml, or a .txt or .names file with a name on each line, not {}",
        file.string());
  ClassNames names = classNamesIn(file);
  if (names.byNumber.empty()) throw Error("{} names no classes", file.string());
  return names;
}

/// Those that came with a folder of label files.
ClassNames namesAmongResults(const fs::path& path) {
  const fs::path folder = plainPath(isFolder(path) ? path : path.parent_path() / ".");
  const ClassNames names = usualNamesIn(folder);
  return names.byNumber.empty() && lowerCase(folder.filename().string()) == "labels"
             ? usualNamesIn(folder.parent_path())
             : names;
}

bool areAllNumbers(const std::vector<std::string>& labels) {
  return std::ranges::all_of(labels, [](const std::string& label) { return numberIn(label).has_value(); });
}

/// Those of YOLO files, where classes without names have their numbers for labels.
NumberedLabels classNumbersOf(const ImageSet& truth) {
  NumberedLabels numbers = truth.classNumbers;
  if (!numbers.empty() || !areAllNumbers(truth.labels)) return numbers;
  for (const std::string& label : truth.labels) numbers.emplace_back(label, label);
  return numbers;
}

/// Nothing where nothing names the numbers.
std::optional<Numbering> numberingFor(const ResultListing& listing, const ImageSet& truth,
                                      const fs::path& names) {
  const bool areIds = listing.labelKind == LabelKind::categoryId;
  if (!names.empty()) {
    const Numbering given(givenNames(names));
    return areIds && !given.knows(listing.labels) && given.fromOne().knows(listing.labels) ? given.fromOne()
                                                                                           : given;
  }
  if (areIds && !truth.categoryIds.empty()) return Numbering(truth.categoryIds, "the truth");
  if (const ClassNames own = areIds ? ClassNames() : namesAmongResults(listing.path); !own.byNumber.empty())
    return Numbering(own);
  Numbering fromZero(areIds ? classNumbersOf(truth) : truth.classNumbers, "the truth");
  if (fromZero.names.empty()) return std::nullopt;
  // Some versions of Ultralytics count categories from 0, and others from 1.
  if (!areIds || !fromZero.fromOne().knows(listing.labels)) return fromZero;
  if (!fromZero.knows(listing.labels) || listing.labels.empty()) return fromZero.fromOne();
  throw Error(
      "the category ids in {} can count the truth's classes from 0 or from 1. Name them by their ids with "
      "`result_names`",
      listing.path.string());
}

}  // namespace

void nameResultClasses(ResultListing& listing, const ImageSet& truth, const fs::path& names) {
  if (!areAllNumbers(listing.labels)) return;
  const auto isKnown = [&](const std::string& label) { return std::ranges::count(truth.labels, label) > 0; };
  // A table or a list may have numbers for labels, and so may the truth.
  if (listing.labelKind == LabelKind::name &&
      (std::ranges::all_of(listing.labels, isKnown) || !listing.declared.empty()))
    return;
  if (const std::optional<Numbering> numbering = numberingFor(listing, truth, names)) {
    if (!names.empty()) listing.files.push_back(names);
    return numbering->rename(listing);
  }
  const bool isOneClass =
      listing.labels.size() <= 1 && std::ranges::all_of(truth.labels, [&](const std::string& label) {
        return lowerCase(label) == lowerCase(truth.labels.front());
      });
  if (isOneClass || areAllNumbers(truth.labels)) return;
  throw Error(
      "{} gives its classes as numbers, and nothing says which of the truth's labels they are. Name them "
      "with `result_names`",
      listing.path.string());
}

}  // namespace cascade
