#pragma once

#include "features/base/log.hpp"
#include "trainer/model/detector_json.hpp"

namespace cascade {

/// The files of a whole detector, which lie beside a cascade.xml. detector.json has the others' hashes, and
/// is written first and deleted last. So a folder that is half written is refused, and its files are known.
class DetectorFolder {
 public:
  explicit DetectorFolder(std::filesystem::path path, Log log = {})
      : path_(std::move(path)), log_(std::move(log)) {}

  static bool usesNameOf(const std::filesystem::path& file);
  /// The names and bytes of its files, in the order to write them in. `cascade` is the text of cascade.xml.
  static std::vector<std::pair<std::string, std::string>> filesOf(const WholeDetector& detector,
                                                                  std::string_view cascade);

  /// Even a damaged one, but not a file of the user's that has a part's name.
  bool hasDetector() const;
  /// Those that are there, without cascade.xml.
  std::vector<std::filesystem::path> files() const;
  /// Null if there is none. Throws unless all parts are sound, and belong to each other and to cascade.xml.
  std::shared_ptr<const WholeDetector> load() const;
  /// Whatever cascade.xml is by now. Null, with a warning, in place of an error.
  std::shared_ptr<const WholeDetector> loadWithoutCascade() const;
  /// Whether the detector was saved with the cascade.xml that is there.
  bool isOfCascade() const;

  /// Before `cascade` is written as cascade.xml: these give it a new detector, or the one that is there.
  void save(const WholeDetector& detector, std::string_view cascade) const;
  void keepFor(std::string_view cascade) const;
  /// Deletes the parts that are as they were written, and renames the others.
  void clear() const;
  /// The same, and it also renames files of the user's that have the parts' names.
  void makeRoom() const;
  /// Renames all parts.
  void setAside() const;

 private:
  std::shared_ptr<const WholeDetector> read(bool withCascade) const;
  /// Nothing if it is missing or damaged.
  std::optional<DetectorRecord> record() const;

  std::filesystem::path path_;
  Log log_;
};

}  // namespace cascade
