#pragma once

// Running the programs as a user does.

#include <map>

#include "apps/common/child_process.hpp"
#include "apps/demo/drawn_faces.hpp"

namespace cascade::test {

std::filesystem::path programPath(const std::string& name);
std::filesystem::path sourceFolder();
std::vector<std::string> wordsOf(const std::string& text);

/// `defaults` and then `flags`, without those of the first that the second gives again. Each has a value.
std::string overriding(const std::string& defaults, const std::string& flags);

/// These two skip the test unless a variable gives the place.
std::filesystem::path dataFolder();
std::filesystem::path peerProgram(const std::string& name = "opencv_traincascade");

/// Runs one of our programs, or another by its absolute path, in `folder`.
ProcessResult runIn(const std::filesystem::path& folder, const std::string& command);

/// Runs `program -data data -vec positives.vec -bg bg.txt flags` in `folder`.
ChildProcess startTrainer(const std::filesystem::path& program, const std::filesystem::path& folder,
                          const std::filesystem::path& data, const std::string& flags);

/// A scratch folder with drawn faces and backgrounds.
class Workspace {
 public:
  explicit Workspace(Size window = {12, 12}, size_t positiveCount = 500,
                     const std::vector<Size>& backgrounds = {{160, 120}, {90, 140}, {200, 64}, {110, 110}});

  const std::filesystem::path& path() const { return folder_.path(); }
  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

  /// The window and small sample counts come first, so `flags` can override them.
  std::string withDefaults(const std::string& flags) const;
  ProcessResult train(const std::string& data, const std::string& flags) const;
  /// Trains, requires success and returns cascade.xml.
  std::string model(const std::string& data, const std::string& flags) const;
  /// The names and contents of the files in `data`.
  std::map<std::string, std::string> files(const std::string& data) const;

 private:
  ScratchFolder folder_;
  Size window_;
};

/// The lines of a log that give counts and rates, as far as its last finished stage.
std::vector<std::string> figuresIn(const std::string& log);

/// Every stage in `reference` must be in `ours`, byte for byte, with the same figures in the logs.
void checkSameStages(const std::filesystem::path& reference, const std::string& referenceLog,
                     const std::filesystem::path& ours, const std::string& ourLog);

}  // namespace cascade::test
