#include "coordinator/analysis/audit/picture.hpp"

#include <fmt/core.h>
#include <stb/stb_image_write.h>

#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::audit {
namespace {

Bytes joined(std::initializer_list<Bytes> parts) {
  Bytes whole;
  for (const Bytes& part : parts) {
    append(whole, part);
  }
  return whole;
}

// Declares 16 by 16 grey pixels, and inflates to 258 zeros for each repeat.
Bytes png_of_zeros(std::size_t repeats) {
  // One block of fixed codes: a zero, copies of it, and the end.
  std::string bits = "11000110000";
  for (std::size_t i = 0; i < repeats; ++i) {
    bits += "1100010100000";
  }
  Bytes deflated(bits.size() / 8 + 8);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    deflated[i / 8] |= static_cast<std::uint8_t>((bits[i] - '0') << i % 8);
  }
  // stb_image checks no checksums.
  return joined({from_hex("89504e470d0a1a0a0000000d494844520000001000000010080000000000000000"),
                 from_hex(fmt::format("{:08x}494441547801", deflated.size() + 2)), deflated,
                 from_hex("000000000000000049454e4400000000")});
}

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

  Bytes pic() const {
    return joined(
        {from_hex("5380f634"), Bytes(84),
         from_hex(fmt::format("50494354{:04x}{:04x}0000000000030000000800e0", width, height)),
         samples});
  }

  // The samples are taken as three planes.
  Bytes psd() const {
    return joined(
        {from_hex(fmt::format("3842505300010000000000000003{:08x}{:08x}00080003", height, width)),
         Bytes(14), samples});
  }

  // 128 colours make each code a byte, so long as every row clears the table.
  Bytes gif() const {
    const Bytes size{width, 0, height, 0};
    Bytes file = joined({copy_of(bytes_of("GIF89a")), size, from_hex("860000"),
                         copy_of(ByteView(samples).first(3 * 128)), from_hex("2c00000000"), size,
                         from_hex("0007")});
    for (std::uint8_t row = 0; row < height; ++row) {
      append(file, joined({Bytes{width + 1, 0x80}, Bytes(width, row)}));
    }
    return joined({file, from_hex("0181003b")});
  }

  // A file of each format. The first five hold exactly the samples.
  std::vector<Bytes> files() const {
    std::vector<Bytes> files{copy_of(bytes_of(fmt::format("P6 {} {} 255\n", width, height)))};
    append(files.front(), samples);
    files.push_back(pic());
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
    files.push_back(psd());
    files.push_back(gif());
    return files;
  }

  test::ScratchDirectory directory;
  std::string path = directory / "picture";
  Bytes samples = test::seeded_bytes(width * height * 3, 1);
};

TEST_F(Pictures, EachFormatLoadsWholeAndIsRefusedWhenCut) {
  constexpr std::size_t lossless = 5;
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

TEST_F(Pictures, APngMayNotInflateFarBeyondItsSize) {
  EXPECT_EQ(load(png_of_zeros(2)).samples, Bytes(16 * 16));
  EXPECT_TRUE(refused(png_of_zeros(500'000), "as a picture"));
}

TEST_F(Pictures, SixteenBitPgmAndPpmAreRefused) {
  for (const char* header : {"P5 16 16 65535\n", "P6 16 16 1023\n"}) {
    EXPECT_TRUE(refused(joined({copy_of(bytes_of(header)), samples}), "must have 8 bits"));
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
