#include <opencv2/imgcodecs.hpp>

#include "features/base/files.hpp"
#include "samples/windows/vec_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

namespace fs = std::filesystem;

TEST_CASE("Bad flags and files fail before any work, with the cause") {
  const Workspace workspace;
  for (const auto& [flags, exitCode, message] : std::vector<std::tuple<std::string, int, std::string>>{
           {"-vec missing.vec", 1, "cannot read missing.vec: No such file"},
           {"-bg missing.txt", 1, "cannot read missing.txt"},
           {"-vec bg", 1, "cannot read bg: Is a directory"},
           {"-bg positives.vec", 1, "is a .vec file, and images are needed"},
           {"-vec bg.txt", 1, "is not a .vec file"},
           {"-w 13", 1, "holds samples of 144 pixels"},
           {"-data bg.txt/out", 1, "cannot create the folder bg.txt/out"},
           {"--log-file bg.txt/log", 1, "cannot create the folder bg.txt"},
           {"--config missing.ini", 1, "cannot read missing.ini"},
           {"-featureType LBP -baseFormatSave", 2, "only with -featureType HAAR"},
           {"-featureType HOG", 2, "OpenCV 3 and later"}}) {
    CAPTURE(flags);
    const ProcessResult result = workspace.train("out", flags);
    CHECK(result.exitCode == exitCode);
    CHECK_CONTAINS(result.errors, message);
    CHECK(result.output.empty());
    CHECK(!fs::exists(workspace / "out"));
  }
}

TEST_CASE("When positives run out, training goes on with those that are left") {
  const Workspace workspace({12, 12}, 300);
  const ProcessResult result = workspace.train("deep/new/folder", "-minHitRate 0.9");
  CHECK(result.exitCode == 0);
  CHECK_CONTAINS(result.errors, "positives ran out at stage 1");
  CHECK_CONTAINS(readFile(workspace / "deep/new/folder/cascade.xml"), "<!-- stage 2 -->");
}

TEST_CASE("A hit rate of 1 is honoured") {
  const Workspace workspace({12, 12}, 300);
  const ProcessResult result = workspace.train("out", "-minHitRate 1");
  CHECK_CONTAINS(result.output.substr(result.output.find("3-stage")), "POS count : consumed   300 : 300");
}

TEST_CASE("Backgrounds with nothing left to learn end the run as a success") {
  const Workspace workspace;
  cv::imwrite((workspace / "flat.png").string(), cv::Mat(60, 60, CV_8UC1, cv::Scalar(128)));
  writeFileAtomically(workspace / "bg.txt", "flat.png\n");
  for (const auto& [flags, reason] : {std::pair("-numStages 200", "rejects every window of the backgrounds"),
                                      {"-numStages 2", "meets the target of 0.25"}}) {
    const ProcessResult result = workspace.train("out", std::string("--restart ") + flags);
    CHECK(result.exitCode == 0);
    CHECK_CONTAINS(result.output, "Required leaf false alarm rate achieved.");
    CHECK_CONTAINS(result.errors, "success: out/cascade.xml has 1 stage.");
    CHECK_CONTAINS(result.errors, reason);
  }
}

TEST_CASE("A barren start of the stream does not end training") {
  const Workspace workspace;
  cv::imwrite((workspace / "flat.png").string(), cv::Mat(40, 40, CV_8UC1, cv::Scalar(128)));
  writeFileAtomically(workspace / "flat.txt", "flat.png\n");
  workspace.model("out", "-numStages 1 -bg flat.txt");
  writeFileAtomically(workspace / "bg.txt", "flat.png\n" + readFile(workspace / "bg.txt"));
  // Four rejections in a row would end opencv_traincascade's mining here.
  CHECK_CONTAINS(workspace.model("out", "-numStages 2"), "<stageNum>2<");
}

TEST_CASE("A run that yields no usable model fails, and writes no cascade.xml") {
  const Workspace workspace;
  const ProcessResult tooFew = workspace.train("out", "-numPos 5 -numNeg 5");
  CHECK(tooFew.exitCode == 1);
  CHECK_CONTAINS(tooFew.output, "Cascade classifier can't be trained.");
  CHECK(workspace.files("out").empty());

  cv::imwrite((workspace / "black.png").string(), cv::Mat::zeros(40, 40, CV_8UC1));
  writeFileAtomically(workspace / "black.txt", "black.png\n");
  const std::string model = workspace.model("out", "-numStages 1 -bg black.txt");
  // Flat but for a dot in a corner, which Haar's detector would pass over, and one that it would not.
  WindowSet dots({12, 12}, 20);
  for (size_t i = 0; i < dots.size(); ++i) dots[i][i == 0 ? 13 : 0] = 255;
  writeVec({workspace / "positives.vec", outputs::samples}, dots);
  fs::remove(workspace / "out/cascade.xml");
  const ProcessResult noPositives = workspace.train("out", "");
  CHECK(noPositives.exitCode == 1);
  CHECK_CONTAINS(noPositives.errors, "no positive sample passes");
  CHECK(!fs::exists(workspace / "out/cascade.xml"));
  CHECK(readFile(workspace / "out/cascade-partial.xml") == model);
}

TEST_CASE("Diagnostics go to standard error and the log file, and --quiet leaves only warnings") {
  const Workspace workspace;
  const ProcessResult normal = workspace.train("out", "-numStages 1 -numThreads 1");
  CHECK_CONTAINS(normal.errors, "info: device: CPU, 1 thread, ");
  CHECK(!contains(normal.errors, "\r"));
  CHECK(workspace.train("out", "-numStages 2 --log-level error -nonsym").errors.empty());

  const ProcessResult quiet = workspace.train("out", "--quiet --log-file {0}.log -mem {}");
  CHECK(quiet.output.empty());
  CHECK(quiet.errors.starts_with("train-cascade: warning: ignoring \"-mem {}\""));
  CHECK(!contains(quiet.errors, "info"));
  CHECK_CONTAINS(readFile(workspace / "{0}.log"), "info: success");
}

TEST_CASE("cascade-bench reports where a run's time went", "[long]") {
  const Workspace workspace({24, 24}, 60);
  const auto bench = [&](const std::string& data) {
    return ChildProcess({programPath("cascade-bench").string(), "--data", data, "--workload", "quick-lbp",
                         "--runs", "1", "--device", "cpu", "--threads", "1"},
                        workspace.path())
        .wait();
  };
  const ProcessResult result = bench(".");
  CHECK(result.exitCode == 0);
  CHECK_CONTAINS(result.output, "| decoding | mining | feature evaluation | search |");
  CHECK_CONTAINS(result.output, "\n| quick-lbp | CPU, 1 thread, ");
  CHECK_CONTAINS(bench("bg").errors, "cannot read positives.vec");
}

}  // namespace cascade::test
