#include "coordinator/research/audit/picture.hpp"

#include <fmt/core.h>
#include <stb/stb_image_write.h>

#include "common/base/child.hpp"
#include "common/base/text.hpp"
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

class Pictures : public testing::Test {
 protected:
  static constexpr int width = 40;
  static constexpr int height = 24;

  Picture load(ByteView content) const {
    test::write_file(path, content);
    return load();
  }
  Picture load() const { return load_picture(path, Purpose::audit); }

  testing::AssertionResult refused(ByteView content, std::string_view words) const {
    return test::fails(Failure::usage, words, [&] { load(content); });
  }

  static Bytes with_header(std::string_view header, ByteView pixels) {
    return joined({copy_of(bytes_of(header)), copy_of(pixels)});
  }
  Bytes ppm() const { return with_header("P6 40 24 255\n", samples); }
  Bytes pgm() const { return with_header("P5 40 24 255\n", grey); }

  // The file as ImageMagick writes it. The last word is the format.
  Bytes converted(ByteView content, std::string_view recipe) const {
    test::write_file(path, content);
    std::vector<std::string> words{"convert", path};
    for (const std::string_view word : split(recipe, ' ')) {
      words.emplace_back(word);
    }
    words.back() += ":" + path + "-out";
    EXPECT_EQ(wait_for_child(start_child(words, {}).value()), 0) << recipe;
    return test::read_file(path + "-out");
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

  // A file of each format. The first four hold exactly the samples.
  std::vector<Bytes> files() const {
    std::vector<Bytes> files{ppm()};
    const auto keep = [&](int written) {
      EXPECT_NE(written, 0);
      files.push_back(test::read_file(path));
    };
    keep(stbi_write_png(path.c_str(), width, height, 3, samples.data(), 0));
    keep(stbi_write_bmp(path.c_str(), width, height, 3, samples.data()));
    keep(stbi_write_tga(path.c_str(), width, height, 3, samples.data()));
    keep(stbi_write_jpg(path.c_str(), width, height, 3, samples.data(), 90));
    files.push_back(psd());
    files.push_back(gif());
    return files;
  }

  test::ScratchDirectory directory;
  std::string path = directory / "picture";
  Bytes samples = test::seeded_bytes(width * height * 3, 1);
  Bytes grey = test::seeded_bytes(width * height, 2);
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
    for (const std::size_t size : {std::size_t{20}, all[i].size() / 2, all[i].size() - 40}) {
      EXPECT_TRUE(refused(ByteView(all[i]).first(size), path)) << size;
    }
  }
}

TEST_F(Pictures, TheSameGreyPixelsComeFromEveryFormat) {
  for (const char* recipe : {"tiff", "-compress lzw ( +clone -flip ) tiff", "-compress rle bmp3",
                             "-compress none bmp3", "-compress none pgm", "-depth 16 pgm", "ppm",
                             "-define webp:lossless=true webp", "+dither ( +clone -flip ) gif",
                             "png24", "-set gamma 1 png", "-repage 60x50+5+7 png", "psd"}) {
    const Picture picture = load(converted(pgm(), recipe));
    EXPECT_EQ(picture.description(), "40 by 24 pixels, 1 channel") << recipe;
    EXPECT_EQ(picture.samples, grey) << recipe;
  }
}

TEST_F(Pictures, TheSameColourPixelsComeFromEveryFormat) {
  for (const char* recipe : {"-define tiff:endian=msb -interlace plane tiff",
                             "-alpha set -channel A -evaluate set 30% tiff",
                             "-alpha set -channel A -evaluate set 0 png32", "-set gamma 1 png",
                             "png48", "pam", "jp2", "j2k", "sun"}) {
    const Picture picture = load(converted(ppm(), recipe));
    EXPECT_EQ(picture.description(), "40 by 24 pixels, 3 channels") << recipe;
    EXPECT_EQ(picture.samples, samples) << recipe;
  }
}

TEST_F(Pictures, AJpegGivesThePixelsOfItsLosslessCopy) {
  const Bytes jpeg = converted(ppm(), "-sampling-factor 2x2 jpeg");
  EXPECT_EQ(load(jpeg).samples, load(converted(jpeg, "png")).samples);
}

TEST_F(Pictures, AGifIsAsLargeAsItsScreen) {
  const Picture picture = load(converted(pgm(), "-repage 60x50+5+7 gif"));
  EXPECT_EQ(picture.description(), "60 by 50 pixels, 1 channel");
  EXPECT_EQ(picture.samples.at(picture.index(6, 7)), grey[1]);
}

TEST_F(Pictures, LongThinPicturesOpen) {
  const Bytes pixels = test::seeded_bytes(16 * 70'000, 3);
  for (const Picture& thin : {Picture{70'000, 16, 1, pixels}, {16, 70'000, 1, pixels}}) {
    const Picture picture = load(with_header(
        fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH 1\nMAXVAL 255\nTUPLTYPE GRAYSCALE\nENDHDR\n",
                    thin.width, thin.height),
        pixels));
    EXPECT_EQ(picture.description(), thin.description());
    EXPECT_TRUE(picture.samples == pixels);
  }
  stbi_write_png(path.c_str(), 16, 70'000, 1, Bytes(pixels.size(), 9).data(), 0);
  EXPECT_TRUE(load().samples == Bytes(pixels.size(), 9));
}

TEST_F(Pictures, ABmpMayMisstateItsLength) {
  Bytes bmp = files().at(2);
  for (const std::uint8_t stated : Bytes{0, 0x7f}) {
    std::fill_n(&bmp[2], 4, stated);
    EXPECT_EQ(load(bmp).samples, samples);
  }
}

TEST_F(Pictures, AFileThatNamesAnotherIsNotFollowed) {
  const std::string other = directory / "other.pgm";
  test::write_file(other, pgm());
  for (const std::string& text :
       {fmt::format(R"(<?xml version="1.0"?><svg width="40" height="24"><image href="{}"/></svg>)",
                    other),
        fmt::format("push graphic-context\nviewbox 0 0 40 24\nimage over 0,0 0,0 '{}'\n", other),
        fmt::format(R"(<?xml version="1.0"?><image><read filename="{}"/></image>)", other),
        fmt::format("%!PS\n({}) run\n", other)}) {
    EXPECT_TRUE(refused(bytes_of(text), "unknown format")) << text;
    EXPECT_TRUE(refused(with_header("GIF89a", bytes_of(text)), path)) << text;
  }
}

TEST_F(Pictures, AFormatIsKnownFromItsFirstBytes) {
  std::string names;
  for (const Bytes& file : files()) {
    names += fmt::format("{} ", picture_format_of(file));
  }
  EXPECT_EQ(names, "PNM PNG BMP TGA JPEG PSD GIF ");
  for (const Bytes& other : {samples, Bytes(), Bytes(100), with_header("BMW", samples)}) {
    EXPECT_EQ(picture_format_of(other), "");
  }
}

TEST_F(Pictures, APngsChecksumsMustHold) {
  const Bytes png = files().at(1);
  // The last bytes of the header's and of the pixels'.
  for (const std::size_t at : {std::size_t{32}, png.size() - 13}) {
    Bytes changed = png;
    changed[at] ^= 1;
    EXPECT_TRUE(refused(changed, "as a picture")) << at;
  }
}

TEST_F(Pictures, ATgasRowsMayRunEitherWay) {
  const auto tga = [&](std::string_view origin, ByteView rows) {
    return joined(
        {from_hex(fmt::format("0000030000000000000000002800180008{}", origin)), copy_of(rows)});
  };
  EXPECT_EQ(load(tga("20", grey)).samples, grey);
  EXPECT_EQ(load(tga("00", converted(pgm(), "-flip gray"))).samples, grey);
}

TEST_F(Pictures, SixteenBitsAreRefusedRatherThanCut) {
  const Bytes file = with_header("P5 16 16 65535\n", ByteView(samples).first(2 * 16 * 16));
  EXPECT_TRUE(refused(file, "16 bits"));
  EXPECT_TRUE(refused(converted(file, "png"), "16 bits"));
}

TEST_F(Pictures, GreyStaysGreyAndLosesItsTransparency) {
  stbi_write_png(path.c_str(), width, height, 2, samples.data(), 0);
  const Picture picture = load();
  EXPECT_EQ(picture.channels, 1);
  EXPECT_EQ(picture.samples.at(5), samples.at(10));
  stbi_write_tga(path.c_str(), width, height, 2, samples.data());
  EXPECT_TRUE(test::fails(Failure::usage, "grey TGA with transparency", [&] { load(); }));
}

TEST_F(Pictures, SizeIsCheckedBeforeDecoding) {
  EXPECT_TRUE(refused(with_header("P4 8000 4000\n", Bytes(4'000'000)), "the limit is 25 million"));
  EXPECT_TRUE(refused(with_header("P5 64 15 255\n", grey), "at least 16 by 16"));
  std::filesystem::resize_file(path, max_picture_file_size + 1);
  EXPECT_TRUE(test::fails(Failure::usage, "larger than 128", [&] { load(); }));
}

TEST_F(Pictures, APreviewKeepsASmallPictureAndThinsALargeOne) {
  EXPECT_EQ(load(preview_png({width, height, 3, samples})).samples, samples);
  const Picture thinned = load(preview_png({1025, 100}));
  EXPECT_EQ(thinned.width, 342);
  EXPECT_EQ(thinned.height, 34);
}

// From the tables of Wu, Noonan and Agaian, in per cent to four places.
TEST(PictureStatistics, CriticalValuesAreThePublishedOnes) {
  for (const auto& [side, published] : std::vector<std::pair<std::size_t, CriticalValues>>{
           {256, {0.05, 99.5693, 33.2824, 33.6447}},
           {256, {0.01, 99.5527, 33.2255, 33.7016}},
           {256, {0.001, 99.5341, 33.1594, 33.7677}},
           {512, {0.05, 99.5893, 33.3730, 33.5541}},
           {512, {0.01, 99.5810, 33.3445, 33.5826}},
           {512, {0.001, 99.5717, 33.3115, 33.6156}}}) {
    const CriticalValues found = critical_values(side * side, published.level);
    EXPECT_NEAR(100 * found.least_npcr, published.least_npcr, 0.00005);
    EXPECT_NEAR(100 * found.least_uaci, published.least_uaci, 0.00005);
    EXPECT_NEAR(100 * found.most_uaci, published.most_uaci, 0.00005);
  }
}

TEST(PictureStatistics, GreyIsComparedWithEachChannelOfAColour) {
  const Picture dull{2, 1, 1, {0, 10}};
  const Picture colour{2, 1, 3, {0, 255, 0, 10, 10, 61}};
  for (const Difference& found : {difference_of(dull, colour), difference_of(colour, dull)}) {
    EXPECT_DOUBLE_EQ(found.npcr(), 2.0 / 6);
    EXPECT_DOUBLE_EQ(found.uaci, 1.2 / 6);
  }
}

}  // namespace
}  // namespace counterchain::audit
