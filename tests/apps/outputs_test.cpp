#include <sys/xattr.h>

#include "samples/formats/read_dataset.hpp"
#include "samples/windows/crops.hpp"
#include "tests/support/scenes.hpp"
#include "trainer/training/folder/training_folder.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

FileContents everythingIn(const fs::path& folder) {
  FileContents files;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (isFile(file)) files[file] = readFile(file);
  }
  return files;
}

/// With the programs on the PATH.
ProcessResult runScript(const fs::path& folder, const std::string& script) {
  return ChildProcess({"bash", "-c", "PATH=$0:$PATH; " + script, programPath("").string()}, folder).wait();
}

void requireMarks(const fs::path& folder) {
  put(folder / "probe", "");
  if (setxattr((folder / "probe").c_str(), "user.probe", "", 0, 0) != 0)
    skipTest("the folder for temporary files has no extended attributes");
}

}  // namespace

TEST_CASE("No output replaces a file that was not written as that kind of output", "[long]") {
  const Scenes scenes;
  put(scenes / "options.ini", "min-neighbors = 2\n");
  put(scenes / "mine/0.png", scenes.images[1]);
  put(scenes / "mine/0-1.png", scenes.images[1]);
  put(scenes / "mine/0.npy", "numbers");
  put(scenes / "mine.vec.png", scenes.images[1]);
  put(scenes / "contact-sheet.png", scenes.images[1]);
  put(scenes / "notes.json", "{}");
  put(scenes / "page.html", "<!DOCTYPE html><title>Mine</title>");
  fs::copy(scenes / "positives.vec", scenes / "mine.vec");
  fs::copy(scenes / "model/cascade.xml", scenes / "kept.xml");
  put(scenes / "words.vec", "2 3\nthe 0.1 0.2 0.3\n");
  for (const char* name : {"parts/a.vec", "parts/b.vec"})
    put(scenes / name, readFile(scenes / "positives.vec").substr(0, 999));
  fs::create_symlink("truth.dat", scenes / "link.log");
  const FileContents before = everythingIn(scenes.path());
  const std::string detect = "detect-objects --model model --device cpu ";
  const std::string validate = "validate-cascade --model model --truth truth.dat --device cpu ";
  const std::string train = "train-cascade -vec positives.vec -bg bg.txt -w 12 -h 12 --device cpu ";
  for (const std::string& command :
       {detect + "--output scenes/*.png",
        detect + "--format csv --output scenes/*.png",
        detect + "scenes --output truth.dat",
        detect + "scenes --output notes.json",
        detect + "scenes --log-file link.log",
        detect + "scenes --log-file model/stage30.xml",
        detect + "scenes --output model/stage0.xml --format csv --overwrite",
        std::string("create-samples --merge parts -vec parts/a.vec"),
        std::string("create-samples -info truth.dat -vec words.vec"),
        detect + "scenes --output bg.txt",
        detect + "scenes --config options.ini --format csv --output options.ini --overwrite",
        detect + "scenes --log-file scenes/1.png",
        detect + "scenes --log-file model/stage0.xml --overwrite",
        detect + "scenes/0.png --draw mine",
        detect + "scenes/0.png --crops mine --min-neighbors 0",
        validate + "--json notes.json",
        validate + "--report page.html",
        validate + "--json model/cascade-manifest.json",
        validate + "--positives positives.vec --negatives bg --save-hog kept.xml",
        train + "--check",
        train + "-data model --log-json model/stage1.xml",
        train + "-data new --log-file new/stage1.xml",
        train + "-data new --validate truth.dat --save-hog new/cascade.xml",
        std::string("convert-cascade model model/cascade.xml --stages 1"),
        std::string("convert-cascade model model/stage30.xml"),
        std::string("convert-cascade model/cascade.xml kept.xml --stages 1"),
        std::string("create-samples -img scenes/0.png -bg bg.txt -info truth.dat -num 2"),
        std::string("create-samples -img scenes/0.png -vec truth.dat -num 2"),
        std::string("create-samples -info truth.dat -vec scenes/1.png --overwrite"),
        std::string("create-samples -vec mine.vec"),
        std::string("image-features filter scenes/0.png --kernel [1] --output mine"),
        std::string("image-features filter scenes/0.png --kernel [1] --output scenes/1.png"),
        std::string("image-features hog scenes/0.png --output mine/0.npy")}) {
    const ProcessResult result = runScript(scenes.path(), command);
    CAPTURE(command, result.errors);
    CHECK(result.exitCode == 2);
    CHECK((everythingIn(scenes.path()) == before));
  }
  CHECK(runScript(scenes.path(), detect + "scenes --output truth.dat --overwrite").exitCode == 0);
  CHECK(readFile(scenes / "truth.dat") != scenes.truth);
  CHECK(runIn(scenes.path(), "convert-cascade model model/cascade.xml --stages 1 --overwrite").exitCode == 0);
  CHECK(!isThere(scenes / "model/cascade-manifest.json"));
}

TEST_CASE("A command replaces its own earlier results, until they are edited", "[long]") {
  const Scenes scenes;
  requireMarks(scenes.path());
  for (const int run : {1, 2}) {
    for (const char* command :
         {"detect-objects --model model scenes --min-neighbors {} --output found.dat --log-file log",
          "detect-objects --model model scenes --min-neighbors {} --crops crops --draw drawn",
          "detect-objects --model model scenes --min-neighbors {} --output found.json",
          "detect-objects --model model scenes --min-neighbors {} --output found.csv",
          "validate-cascade --model model --truth truth.dat --min-neighbors {} --json a.json --report a.html",
          "convert-cascade model short.xml --stages {}",
          "create-samples -info truth.dat -num {} -vec a.vec -show",
          "create-samples -img scenes/0.png -bg bg.txt -info made/info.lst -num {}",
          "create-samples -info truth.dat -num {} -vec parts/a.vec",
          "create-samples --merge parts -rngseed {} -vec parts/all.vec",
          "create-samples --merge a.vec parts/a.vec -rngseed {} -vec a.vec",
          "image-features filter scenes --kernel [{}] --output filtered",
          "train-cascade --check -vec positives.vec -bg bg.txt -w 12 -h 12 -numPos {}"}) {
      const ProcessResult result = runIn(scenes.path(), fmt::format(fmt::runtime(command), run));
      CAPTURE(command, run, result.errors);
      CHECK(result.exitCode == 0);
    }
  }
  // A copy has no mark, and is known by its content where that tells.
  for (const std::string name : {"found.csv", "found.json"}) {
    put(scenes / name, readFile(scenes / name));
    CHECK(scenes.run("detect-objects --model model scenes --output " + name).exitCode == 0);
  }
  for (const std::string name : {"found.dat", "found.csv"}) {
    const ProcessResult result = runScript(
        scenes.path(), fmt::format("echo >>{0}; detect-objects --model model scenes --output {0}", name));
    CHECK_CONTAINS(result.errors,
                   "has been edited since it was written. Name another file, or add --overwrite");
  }
}

TEST_CASE("A second run of create-samples into one folder leaves the first's pictures") {
  const Workspace workspace;
  for (const int grey : {120, 250})
    put(workspace / fmt::format("{}.png", grey), cv::Mat(20, 20, CV_8UC1, cv::Scalar(grey)));
  const auto paste = [&](const std::string& words) {
    REQUIRE(runIn(workspace.path(), "create-samples -bg bg.txt -num 3 " + words).exitCode == 0);
  };
  paste("-img 120.png -info made/first.lst");
  const FileContents first = everythingIn(workspace / "made");
  paste("-img 120.png -info made/first.lst");
  CHECK((everythingIn(workspace / "made") == first));
  paste("-img 250.png -info made/second.lst");
  for (const auto& [file, bytes] : first) CHECK(readFile(file) == bytes);
  paste("-img 250.png -info alone/second.lst");
  const auto pixelsOf = [&](const char* list) {
    const WindowSet crops =
        cutCrops(readDataset({{workspace / list}}, Purpose::objects), {8, 8}, Fit::squash).windows;
    return std::vector(crops.pixels().begin(), crops.pixels().end());
  };
  CHECK(pixelsOf("made/second.lst") == pixelsOf("alone/second.lst"));
  CHECK(pixelsOf("made/second.lst") != pixelsOf("made/first.lst"));
}

TEST_CASE("Training keeps the files that it did not write, even with --restart") {
  const Workspace workspace;
  const std::map<std::string, std::string> mine{{"cascade.xml", workspace.model("other", "-numStages 1")},
                                                {"params.xml", "<settings/>"},
                                                {"cascade-report.html", "<p>Mine"},
                                                {"cascade-manifest.json", "{}"},
                                                {"strongest-negatives.csv", "a,b"}};
  for (const auto& [name, text] : mine) put(workspace / "out" / name, text);
  workspace.model("out", "--restart -numStages 2");
  const size_t count = workspace.files("out").size();
  for (const auto& [name, text] : mine)
    CHECK(workspace.files("out").at(std::string(name).insert(name.find('.'), "-previous")) == text);
  workspace.model("out", "--restart -numStages 2 -bt LB");
  CHECK(workspace.files("out").size() == count);
  const std::string edited = readFile(workspace / "out/cascade.xml") + "<!-- mine -->";
  put(workspace / "out/cascade.xml", edited);
  workspace.model("out", "-numStages 2 -bt LB");
  CHECK(readFile(workspace / "out/cascade-previous2.xml") == edited);
}

TEST_CASE("A check that fails does not withhold the finished model", "[long]") {
  const Scenes scenes;
  put(scenes / "damaged/a.png", "no picture");
  const ProcessResult result =
      scenes.train("out", std::string(Scenes::flags) + " --validate truth.dat --leakage damaged");
  if (contains(result.errors, "needs SURF")) skipTest("this build has no SURF");
  CHECK(result.exitCode == 1);
  CHECK_CONTAINS(result.errors, "cascade.xml is written, but its validation failed: --leakage has no image");
  CHECK(readFile(scenes / "out/cascade.xml") == readFile(scenes / "model/cascade.xml"));
}

TEST_CASE("A limit on the size of files is an error with its cause, and leaves nothing behind", "[long]") {
  const Scenes scenes;
  const FileContents before = everythingIn(scenes.path());
  for (const std::string command :
       {"create-samples -info truth.dat -vec a.vec", "convert-cascade model a.xml",
        "detect-objects --model model scenes/0.png --draw drawn",
        "validate-cascade --model model --truth truth.dat --report a.html",
        "image-features hog scenes/0.png --output a.npy",
        "train-cascade --check -vec positives.vec -bg bg.txt -w 12 -h 12"}) {
    const ProcessResult result = runScript(scenes.path(), "ulimit -f 4; " + command + " --quiet");
    CAPTURE(command);
    CHECK(result.exitCode == 1);
    CHECK_CONTAINS(result.errors, "File too large");
    CHECK((everythingIn(scenes.path()) == before));
  }
}

TEST_CASE("A closed pipe does not cost create-samples its .vec") {
  const Workspace workspace;
  const std::string command = "create-samples -img bg/0.png -bg bg.txt -num 50 -vec ";
  REQUIRE(runIn(workspace.path(), command + "a.vec").exitCode == 0);
  CHECK(runScript(workspace.path(), "exec > >(true) 2>&1; wait $!; " + command + "b.vec").exitCode == 0);
  CHECK(readFile(workspace / "a.vec") == readFile(workspace / "b.vec"));
}

TEST_CASE("A log may go to the file that a batch job's output goes to") {
  const Workspace workspace;
  const std::string job =
      "(echo started; create-samples -vec positives.vec --log-file /dev/stdout --quiet) >>job.txt";
  CHECK(runScript(workspace.path(), job).exitCode == 0);
  CHECK_CONTAINS(readFile(workspace / "job.txt"), "positives.vec.png shows");
}

}  // namespace cascade::test
