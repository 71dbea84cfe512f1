#include "tests/support/runs.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <iterator>
#include <sstream>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/windows/vec_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace cascade::test {

namespace fs = std::filesystem;

fs::path programPath(const std::string& name) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin" / name;
}

std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string overriding(const std::string& defaults, const std::string& flags) {
  const std::vector<std::string> words = wordsOf(defaults);
  std::string kept;
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    if (std::ranges::count(wordsOf(flags), words[i]) == 0)
      kept += fmt::format("{} {} ", words[i], words[i + 1]);
  }
  return kept + flags;
}

fs::path dataFolder() { return fs::absolute(requireVariable("CASCADE_DATA", "the folder of real data")); }

fs::path peerProgram(const std::string& name) {
  // opencv_traincascade's exp rounds by the processor's vector unit, and with deep trees that can change its
  // model.
  setenv("OPENCV_IPP", "sse42", 1);
  return fs::absolute(requireVariable("CASCADE_PEER", "opencv_traincascade")).replace_filename(name);
}

ProcessResult runIn(const fs::path& folder, const std::string& command) {
  std::vector<std::string> words = wordsOf(command);
  words[0] = programPath(words[0]).string();
  return ChildProcess(words, folder).wait();
}

ChildProcess startTrainer(const fs::path& program, const fs::path& folder, const fs::path& data,
                          const std::string& flags) {
  std::vector<std::string> command{program.string(), "-data", data.string(), "-vec",
                                   "positives.vec",  "-bg",   "bg.txt"};
  std::ranges::copy(wordsOf(flags), std::back_inserter(command));
  return {command, folder};
}

Workspace::Workspace(Size window, size_t positiveCount, const std::vector<Size>& backgrounds)
    : window_(window) {
  writeTrainingSet(path(), {window, positiveCount, backgrounds});
  // Among clean faces one stage does the work of several, and training ends early.
  WindowSet samples = readVec(folder_ / "positives.vec", window);
  cv::RNG random(2);
  for (size_t i = 0; i < samples.size(); ++i) {
    cv::Mat sample = asMat({samples[i], window});
    const double share = random.uniform(0., 0.8);
    cv::addWeighted(sample, 1 - share, drawClutter(window, random), share, 0, sample);
  }
  writeVec({folder_ / "positives.vec", outputs::samples}, samples);
}

std::string Workspace::withDefaults(const std::string& flags) const {
  return fmt::format("-w {} -h {} -numPos 300 -numNeg 300 -numStages 4 {}", window_.width, window_.height,
                     flags);
}

ProcessResult Workspace::train(const std::string& data, const std::string& flags) const {
  return startTrainer(programPath("train-cascade"), path(), data,
                      withDefaults(overriding("--device cpu", flags)))
      .wait();
}

std::string Workspace::model(const std::string& data, const std::string& flags) const {
  const ProcessResult result = train(data, flags);
  CAPTURE(flags, result.errors);
  REQUIRE(result.exitCode == 0);
  return readFile(folder_ / data / "cascade.xml");
}

std::map<std::string, std::string> Workspace::files(const std::string& data) const {
  std::map<std::string, std::string> contents;
  for (const fs::path& file : fs::directory_iterator(folder_ / data))
    contents[file.filename().string()] = readFile(file);
  return contents;
}

std::vector<std::string> figuresIn(const std::string& log) {
  std::istringstream finished(log.substr(0, log.rfind("END>")));
  std::vector<std::string> figures;
  for (std::string line; std::getline(finished, line);) {
    line.erase(0, line.rfind('\r') + 1);
    if (contains(line, " count : ") || line.starts_with('|')) figures.push_back(line);
  }
  return figures;
}

void checkSameStages(const fs::path& reference, const std::string& referenceLog, const fs::path& ours,
                     const std::string& ourLog) {
  REQUIRE(fs::exists(reference / "stage0.xml"));
  CHECK(readFile(ours / "params.xml") == readFile(reference / "params.xml"));
  for (int stage = 0;; ++stage) {
    const std::string name = fmt::format("stage{}.xml", stage);
    if (!fs::exists(reference / name)) break;
    REQUIRE(readFile(ours / name) == readFile(reference / name));
  }
  const std::vector<std::string> expected = figuresIn(referenceLog);
  std::vector<std::string> figures = figuresIn(ourLog);
  figures.resize(expected.size());
  CHECK(figures == expected);
}

}  // namespace cascade::test
