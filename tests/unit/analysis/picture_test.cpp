#include "coordinator/analysis/audit/picture.hpp"

#include <fmt/core.h>
#include <stb/stb_image_write.h>

#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::audit {
namespace {

class Pictures : public testing::Test {
 protected:
  static constexpr int width = 40;
  static constexpr int height = 24;

  Picture load(ByteView content) const {
    test::write_file(path, content);
    return load_picture(path);
  }

  testing::AssertionResult refused(ByteView content, std::string_view words) const {
    return test::fails(Failure::usage, words, [&] { load(content); });
  }

  // The samples as a file of each format that stb can write, and as a PPM.
  std::vector<Bytes> files() const {
    std::vector<Bytes> files{copy_of(bytes_of(fmt::format("P6 {} {} 255\n", width, height)))};
    append(files.front(), samples);
    const auto keep = [&](int written) {
      EXPECT_NE(written, 0);
      files.push_back(test::read_file(path));
    };
    const std::vector<float> radiance(samples.begin(), samples.end());
    keep(stbi_write_png(path.c_str(), width, height, 3, samples.data(), 0));
    keep(stbi_write_bmp(path.c_str(), width, height, 3, samples.data()));
    keep(stbi_write_tga(path.c_str(), width, height, 3, samples.data()));
    keep(stbi_write_jpg(path.c_str(), width, height, 3, samples.data(), 90));
    keep(stbi_write_hdr(path.c_str(), width, height, 3, radiance.data()));
    return files;
  }

  test::ScratchDirectory directory;
  std::string path = directory / "picture";
  Bytes samples = test::seeded_bytes(width * height * 3, 1);
};

TEST_F(Pictures, EachFormatLoadsWholeAndIsRefusedWhenCut) {
  constexpr std::size_t lossless = 4;
  const std::vector<Bytes> all = files();
  for (std::size_t i = 0; i < all.size(); ++i) {
    SCOPED_TRACE(i);
    const Picture picture = load(all[i]);
    EXPECT_EQ(picture.width, width);
    EXPECT_EQ(picture.samples.size(), samples.size());
    EXPECT_EQ(picture.samples == samples, i < lossless);
    for (std::size_t size = 0; size + 8 < all[i].size(); size += 37) {
      EXPECT_TRUE(refused(ByteView(all[i]).first(size), path)) << size;
    }
  }
}

TEST_F(Pictures, GreyStaysGreyAndLosesItsTransparency) {
  stbi_write_png(path.c_str(), width, height, 2, samples.data(), 0);
  const Picture picture = load_picture(path);
  EXPECT_EQ(picture.channels, 1);
  EXPECT_EQ(picture.samples.at(5), samples.at(10));
}

TEST_F(Pictures, SizeIsCheckedBeforeDecoding) {
  EXPECT_TRUE(refused(bytes_of("P5 30000 30000 255\nxx"), "the limit is 25 million"));
  EXPECT_TRUE(refused(bytes_of("P5 100 15 255\nxx"), "at least 16 by 16"));
  std::filesystem::resize_file(path, max_picture_file_size + 1);
  EXPECT_TRUE(test::fails(Failure::usage, "larger than 128", [&] { load_picture(path); }));
}

TEST_F(Pictures, APreviewKeepsASmallPictureAndThinsALargeOne) {
  EXPECT_EQ(load(preview_png({width, height, 3, samples})).samples, samples);
  const Picture thinned = load(preview_png({1025, 100}));
  EXPECT_EQ(thinned.width, 342);
  EXPECT_EQ(thinned.height, 34);
}

}  // namespace
}  // namespace counterchain::audit
