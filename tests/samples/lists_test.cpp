#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

using namespace std::string_literals;

TEST_CASE("Lists as users save them mean what the clean ones mean") {
  Inputs inputs;
  inputs.picture("neg/a.png");
  inputs.picture("neg/b 2 é猫.png");
  const std::string top = inputs.path().string();
  for (const std::string& form :
       {"neg/a.png{}\nneg/b 2 é猫.png{}\n"s, "\xEF\xBB\xBFneg/a.png{}\r\nneg/b 2 é猫.png{}"s,
        "neg/a.png{}\rneg/b 2 é猫.png{}\r"s, "\n# comment\n\tneg/a.png{} \t\n\n\nneg/b 2 é猫.png{}\n\n"s,
        ".\\neg\\a.png{}\n\\neg\\b 2 é猫.png{}\n"s, "'neg/a.png'{}\n\"neg\\b 2 é猫.png\"{}\n"s,
        fmt::format("{0}/neg/a.png{{}}\n{0}/neg/b 2 é猫.png{{}}", top)}) {
    CAPTURE(form);
    inputs.text("list", fmt::format(fmt::runtime(form), "", ""));
    CHECK(inputs.boxes("list") == "neg/a.png; neg/b 2 é猫.png");
    inputs.text("list", fmt::format(fmt::runtime(form), " 0", "\t2 1 2 3 4 5 6 7 8"));
    CHECK(inputs.boxes("list") == "neg/a.png:; neg/b 2 é猫.png: 1 2 3 4 5 6 7 8");
  }
}

TEST_CASE("An info list may have commas, decimals, a title, and any line breaks") {
  Inputs inputs;
  inputs.picture("a.png");
  inputs.picture("b.png");
  for (const char* text : {"a.png,1,4,4,24,12\nb.png, 0", "a.png 1.0 4.0, 4.0, 24.0, 12.0\nb.png 0",
                           "a.png 1 4 4 24 12 b.png 0", "a.png\n1\n4 4\n24 12\nb.png 0"}) {
    inputs.text("info", text);
    CHECK(inputs.boxes("info") == "a.png: 4 4 24 12; b.png:");
  }
  inputs.text("info", "Positives of 2024\na.png 1 4 4 24 12");
  CHECK(inputs.crops("info").windows.size() == 1);
  CHECK_CONTAINS(summaryOf(inputs.crops("info").findings), "info, line 1, Positives of");
}

TEST_CASE("A file with a backslash in its name is taken literally") {
  Inputs inputs;
  inputs.picture("neg/a.png");
  inputs.picture("neg\\a.png");
  inputs.text("list", "neg\\a.png");
  CHECK(inputs.boxes("list") == "neg\\a.png");
}

TEST_CASE("Where a path exists from both bases, the base of OpenCV's tool wins") {
  Inputs inputs;
  inputs.picture("a.png", {30, 30});
  inputs.picture("sub/a.png", {9, 9});
  inputs.picture("only-here.png");
  inputs.text("sub/bg", "a.png");
  inputs.text("sub/info", "a.png 1 0 0 12 12\nonly-here.png 1 0 0 12 12");
  CHECK_CONTAINS(runIn(inputs.path(), "create-samples -info sub/info -vec v.vec").errors, "in 9x9");
  CHECK_CONTAINS(runIn(inputs.path(), "train-cascade --check -vec v.vec -bg sub/bg").output,
                 "backgrounds: 1 from");
  CHECK_CONTAINS(runIn(inputs.path(), "create-samples -img a.png -vec w.vec -bg sub/bg").errors,
                 "no usable background");
}

TEST_CASE("Paths from another machine are an error until they are re-rooted") {
  Inputs inputs;
  inputs.picture("here/neg/a.png");
  inputs.picture("here/a.png");
  for (const char* path :
       {"D:/photos/neg\\a.png", "/no/such/home/neg/a.png", "\\\\server\\share\\neg\\a.png"}) {
    inputs.text("list", fmt::format("\n{}\n", path));
    const std::string error = errorOf([&] { inputs.read("list"); });
    for (const char* part : {"list, line 2", "Tried ", "neg/a.png", "--image-root"})
      CHECK_CONTAINS(error, part);
    CHECK(inputs.boxes("list", {.imageRoot = inputs / "here"}) == "here/neg/a.png");
  }
}

TEST_CASE("Clutter in a list is skipped, in one warning with a count") {
  Inputs inputs;
  inputs.picture("neg/a.png");
  inputs.picture("neg/small.png", {5, 5});
  inputs.text("neg/Thumbs.db", "x");
  inputs.text("neg/.DS_Store", "x");
  inputs.text("list", "Negative images\nneg\nneg/Thumbs.db\nneg/.DS_Store\nneg/a.png\nneg/small.png\nlist\n");
  const ImageStore store(inputs.read("list"), {{8, 8}});
  CHECK(store.sizes() == std::vector<Size>{{80, 60}, {5, 5}});
  const std::vector<std::string> warnings = summarise(store.set().findings);
  REQUIRE(warnings.size() == 2);
  CHECK_CONTAINS(warnings[0], "skipped: 5; ");
  CHECK_CONTAINS(warnings[0], "line 2, neg (not a file)");
  CHECK_CONTAINS(warnings[1], "line 6, neg/small.png (5x5)");
  CHECK_CONTAINS(errorOf([&] { ImageStore(inputs.read("list"), {{100, 100}}); }), "no usable background");
}

TEST_CASE("A list that cannot be used is refused with the file, the line and the cause") {
  Inputs inputs;
  inputs.picture("a.png");
  for (const auto& [text, message] : std::vector<std::array<std::string, 2>>{
           {"\n\n", "list lists no images"},
           {"\xFF\xFE"
            "a\0.\0p\0"s,
            "UTF-16"},
           {"\r\nA.PNG\r\n", "list, line 2: there is no A.PNG, but there is"},
           {"a.png 0\na.png 2 4 4 24 24\na.png 0",
            "list, line 2: the box count is 2, so 8 numbers should follow it, but 4 do"},
           {"a.png 1 4 4 24 24 1 1 9 9", "list, line 1: the box count is 1"},
           {"a.png 4 4 24 24", "list, line 1: the box count is 4"},
           {"a.png 1e18 4 4 24 24", "list, line 1: the box count is 1e+18"},
           {"a.png 0\na.png\na.png 0", "list, line 2: no box count follows a.png"},
           {"a.png 0\na.png 1 4 4 2x 24", "list, line 2: only whole boxes of numbers may follow a.png"},
           {"a.png 0\n1 2 3 4", "list, line 2: these numbers belong to no image"}}) {
    inputs.text("list", text);
    CHECK_CONTAINS(errorOf([&] { inputs.read("list"); }), message);
  }
}

}  // namespace cascade::test
