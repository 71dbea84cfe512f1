#include <opencv2/imgcodecs.hpp>

#include "samples/files.hpp"
#include "samples/vec_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace cascade::test {

namespace fs = std::filesystem;
using namespace std::string_literals;

TEST_CASE("A list as users save it names the same images as the clean one") {
  const ScratchFolder folder;
  fs::create_directory(folder / "neg");
  const std::vector<fs::path> files{folder / "neg/a.png", folder / "neg/b é.png"};
  for (const fs::path& file : files) writeFileAtomically(file, "");
  for (const std::string& text :
       {"neg/a.png\nneg/b é.png\n"s, "\xEF\xBB\xBFneg/a.png\r\nneg/b é.png"s, "neg/a.png\rneg/b é.png\r"s,
        "\n# comment\n\tneg/a.png \t\n\n\nneg/b é.png\n\n"s, ".\\neg\\a.png\n\\neg\\b é.png\n"s,
        "'neg/a.png'\n\"neg\\b é.png\"\n"s, files[0].string() + "\n" + files[1].string()}) {
    CAPTURE(text);
    writeFileAtomically(folder / "bg.txt", text);
    const ImageList list = readImageList(folder / "bg.txt");
    REQUIRE(list.entries.size() == 2);
    for (size_t i = 0; i < 2; ++i) CHECK(list.entries[i].file.lexically_normal() == files[i]);
  }
}

TEST_CASE("A list that cannot be used is refused with the cause") {
  const ScratchFolder folder;
  writeFileAtomically(folder / "a.png", "not a picture");
  const auto errorFor = [&](const std::string& text) {
    writeFileAtomically(folder / "bg.txt", text);
    return errorOf([&] { ImageStore(readImageList(folder / "bg.txt"), {24, 24}, SIZE_MAX); });
  };
  CHECK_CONTAINS(errorFor("\n\n"), "lists no images");
  CHECK_CONTAINS(errorFor("\xFF\xFE"
                          "a\0.\0p\0"s),
                 "UTF-16");
  CHECK_CONTAINS(errorFor("\r\nA.PNG\r\n"), "line 2: there is no A.PNG, but there is");
  CHECK_CONTAINS(errorFor("a.png\n"), "line 1, a.png (not an image");
  CHECK_CONTAINS(errorFor("gone.png\n"), "line 1, gone.png (not found)");
}

TEST_CASE("Images past the budget are decoded again, and must not have changed") {
  cv::RNG random(1);
  const Backgrounds backgrounds({{30, 20}, {30, 20}, {30, 20}}, random);
  const ImageStore all(backgrounds.list, {8, 8}, SIZE_MAX);
  const ImageStore some(backgrounds.list, {8, 8}, 700);
  const ImageStore none(backgrounds.list, {8, 8}, 0);
  CHECK(some.cachedBytes() == 600);
  CHECK(some.fingerprint() == all.fingerprint());
  for (size_t i = 0; i < 3; ++i) {
    const Image image = some.load(i);
    CHECK(std::equal(image.view.pixels, image.view.pixels + 600, backgrounds.images[i].data));
  }
  cv::imwrite(backgrounds.list.entries[1].file.string(), noise({30, 20}, random));
  CHECK(all.load(1).view.size == Size{30, 20});
  CHECK_CONTAINS(errorOf([&] { none.load(1); }), "changed or removed");
}

TEST_CASE("A .vec gives its whole samples, or the reason why it cannot") {
  const ScratchFolder folder;
  const auto read = [&](const std::string& bytes, Size window) {
    writeFileAtomically(folder / "a.vec", bytes);
    return readVec(folder / "a.vec", window);
  };
  const std::string claimsThree = "\3\0\0\0\2\0\0\0\0\0\0\0"s;
  const std::string twoAndAHalf = "\0\1\0\xFF\0"s + "\0\3\0\4\7"s + "\0\5\0"s;
  CHECK(std::ranges::equal(read(claimsThree + twoAndAHalf, {2, 1}).pixels(), std::vector{1, 255, 3, 4}));
  CHECK_CONTAINS(errorOf([&] { read(claimsThree + twoAndAHalf, {3, 3}); }), "Sizes that fit: 1x2, 2x1");
  CHECK_CONTAINS(errorOf([&] { read(claimsThree, {2, 1}); }), "has no samples");
  CHECK_CONTAINS(errorOf([&] { read("neg/a.png\nneg/b.png\n", {2, 1}); }), "is not a .vec");
  CHECK_CONTAINS(errorOf([&] { read("", {2, 1}); }), "is not a .vec");
}

}  // namespace cascade::test
