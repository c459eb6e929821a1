#include "coordinator/research/audit/picture/picture.hpp"

#include <fmt/core.h>
#include <stb/stb_image_write.h>

#include "common/base/child.hpp"
#include "common/base/text.hpp"
#include "coordinator/research/audit/picture/formats.hpp"
#include "coordinator/research/audit/picture/measures.hpp"
#include "coordinator/research/audit/picture/picture_file.hpp"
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

Samples widened(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

class Pictures : public testing::Test {
 protected:
  static constexpr int width = 40;
  static constexpr int height = 24;

  Picture load(ByteView content) const {
    test::write_file(path, content);
    return load();
  }
  Picture load() const { return load_picture_to_audit(path); }
  PictureFile load_as_stored(ByteView content) const {
    test::write_file(path, content);
    return load_picture(*open_input(path));
  }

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
    EXPECT_EQ(picture.samples == widened(samples), i < lossless);
    for (const std::size_t size : {std::size_t{20}, all[i].size() / 2, all[i].size() - 40}) {
      EXPECT_TRUE(refused(ByteView(all[i]).first(size), path)) << size;
    }
  }
}

TEST_F(Pictures, TheSameGreyPixelsComeFromEveryFormat) {
  for (const char* recipe :
       {"tiff", "-compress lzw tiff", "-compress rle bmp3", "-compress none bmp3",
        "-compress none pgm", "-depth 16 pgm", "ppm", "-define webp:lossless=true webp",
        "+dither gif", "png24", "-set gamma 1 png", "-repage 60x50+5+7 png", "psd"}) {
    const Picture picture = load(converted(pgm(), recipe));
    EXPECT_EQ(picture.description(), "40 by 24 pixels, 1 channel") << recipe;
    EXPECT_EQ(picture.samples, widened(grey)) << recipe;
  }
}

TEST_F(Pictures, TheSameColourPixelsComeFromEveryFormat) {
  for (const char* recipe : {"-define tiff:endian=msb -interlace plane tiff",
                             "-alpha set -channel A -evaluate set 30% tiff",
                             "-alpha set -channel A -evaluate set 0 png32", "-set gamma 1 png",
                             "png48", "pam", "jp2", "j2k", "sun"}) {
    const Picture picture = load(converted(ppm(), recipe));
    EXPECT_EQ(picture.description(), "40 by 24 pixels, 3 channels") << recipe;
    EXPECT_EQ(picture.samples, widened(samples)) << recipe;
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
  for (const Picture& thin :
       {Picture{70'000, 16, 1, widened(pixels)}, {16, 70'000, 1, widened(pixels)}}) {
    const Picture picture = load(with_header(
        fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH 1\nMAXVAL 255\nTUPLTYPE GRAYSCALE\nENDHDR\n",
                    thin.width, thin.height),
        pixels));
    EXPECT_EQ(picture.description(), thin.description());
    EXPECT_TRUE(picture.samples == widened(pixels));
  }
  stbi_write_png(path.c_str(), 16, 70'000, 1, Bytes(pixels.size(), 9).data(), 0);
  EXPECT_TRUE(load().samples == widened(Bytes(pixels.size(), 9)));
}

TEST_F(Pictures, ABmpMayMisstateItsLength) {
  Bytes bmp = files().at(2);
  for (const std::uint8_t stated : Bytes{0, 0x7f}) {
    std::fill_n(&bmp[2], 4, stated);
    EXPECT_EQ(load(bmp).samples, widened(samples));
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
    EXPECT_TRUE(refused(bytes_of(text), "format")) << text;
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
  EXPECT_EQ(load(tga("20", grey)).samples, widened(grey));
  EXPECT_EQ(load(tga("00", converted(pgm(), "-flip gray"))).samples, widened(grey));
}

TEST_F(Pictures, SamplesKeepTheirDepth) {
  const Bytes deep = with_header("P5 16 16 65535\n", ByteView(samples).first(2 * 16 * 16));
  const Picture picture = load(deep);
  EXPECT_EQ(picture.description(), "16 by 16 pixels, 1 channel, maximum 65535");
  EXPECT_EQ(picture.samples.at(1), samples[2] << 8 | samples[3]);
  for (const char* recipe :
       {"png", "tiff", "-define tiff:endian=msb tiff", "jp2", "-compress none pgm"}) {
    EXPECT_EQ(load(converted(deep, recipe)), picture) << recipe;
  }
  for (const unsigned bits : {1, 2, 4, 12}) {
    const Bytes shallow = converted(deep, fmt::format("-depth {} pgm", bits));
    const Picture expected = load(shallow);
    EXPECT_EQ(expected.maximum, (1U << bits) - 1);
    EXPECT_EQ(load(converted(shallow, "tiff")).maximum, expected.maximum);
    // A PNG cannot have 12 bits, and ImageMagick rounds them as it writes a TIFF.
    for (const char* format : {"png", "tiff"}) {
      EXPECT_TRUE(bits == 12 || load(converted(shallow, format)) == expected) << bits << format;
    }
  }
  EXPECT_TRUE(refused(converted(deep, "-depth 32 tiff"), "32 bits"));
}

TEST_F(Pictures, APaletteOfFewColoursHasEightBits) {
  const Bytes few = converted(ppm(), "+dither -colors 4 -depth 8 ppm");
  for (const char* recipe : {"png", "gif", "-type palette tiff", "-type palette bmp3"}) {
    EXPECT_EQ(load(converted(few, recipe)), load(few)) << recipe;
  }
}

TEST_F(Pictures, AGreyPaletteIsOneChannel) {
  for (const char* recipe : {"+dither -type palette bmp3", "+dither gif", "+dither png8"}) {
    EXPECT_EQ(load_as_stored(converted(pgm(), recipe)), load_as_stored(pgm())) << recipe;
  }
  EXPECT_EQ(load_as_stored(encode_picture(load_as_stored(pgm()), "a.bmp")), load_as_stored(pgm()));
}

TEST_F(Pictures, ATiffIsReadAsStoredOrRefused) {
  const auto tiff = [&](unsigned photometric, unsigned bands, unsigned format) {
    Bytes file = from_hex("4d4d002a 00000008 000a");
    for (const auto& [tag, value] : std::vector<std::pair<unsigned, unsigned>>{{256, 4},
                                                                               {257, 2},
                                                                               {258, 8},
                                                                               {259, 1},
                                                                               {262, photometric},
                                                                               {273, 134},
                                                                               {277, bands},
                                                                               {279, 8 * bands},
                                                                               {338, 1},
                                                                               {339, format}}) {
      append(file, from_hex(fmt::format("{:04x} 0003 00000001 {:04x}0000", tag, value)));
    }
    return joined({file, Bytes(4), copy_of(ByteView(samples).first(8UL * bands))});
  };
  // Its alpha is premultiplied.
  EXPECT_EQ(load_as_stored(tiff(2, 4, 1)).pages.at(0),
            (Picture{4, 2, 4, widened(ByteView(samples).first(32))}));
  EXPECT_TRUE(refused(tiff(2, 6, 1), "6 bands"));
  EXPECT_TRUE(refused(tiff(1, 3, 1), "3 bands"));
  EXPECT_TRUE(refused(tiff(1, 2, 3), "floating-point"));
  EXPECT_TRUE(refused(tiff(8, 4, 1), "Lab"));
  Bytes planar = tiff(1, 2, 2);
  // The last tag becomes PlanarConfiguration.
  planar.at(119) = 284 % 256;
  EXPECT_TRUE(refused(planar, "planes"));
  EXPECT_TRUE(refused(converted(ppm(), "-colorspace Lab tiff64"), "Lab"));
}

TEST_F(Pictures, ANetpbmKeepsItsMaximumHoweverItIsLaidOut) {
  const Pages expected{{3, 1, 1, {0, 7, 250}, 250}};
  for (const std::string& file : std::vector<std::string>{
           "P2 3 1 250 0 7 250", "P2\r\n# A\r\n3 1 # B\r\n250\r\n0\t7\r\n250\r\n\r\n",
           std::string("P5\n3 1\n250\n\0\7\xfa\n", 15),
           "P7\nWIDTH 3\n# A\nHEIGHT 1\nDEPTH 1\nMAXVAL 250\nENDHDR\n" +
               std::string("\0\7\xfa", 3)}) {
    EXPECT_EQ(load_as_stored(bytes_of(file)).pages, expected) << file;
  }
  const Pages bits{{3, 2, 1, {0, 1, 0, 1, 1, 0}, 1}};
  EXPECT_EQ(load_as_stored(bytes_of("P1 3 2 101 0 01")).pages, bits);
  EXPECT_EQ(load_as_stored(bytes_of("P4 3 2\n\xa0\x3f")).pages, bits);
  for (const auto& [file, words] : std::vector<std::pair<std::string, std::string>>{
           {"P2 2 1 9 3 10", "above its maximum"},
           {"P5 2 1 9\nab", "above its maximum"},
           {"P2 2 1 9 3", "cut short"},
           {"P2 2 1 9 3 x", "where a number must be"},
           {"P2 1 1 70000 3", "not from 1 to 65535"},
           {"P2 0 1 9 ", "no pixels"},
           {"P5 4000000000 4000000000 9\n", "the limit is"},
           {"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 9\nMAXVAL 9\nENDHDR\n", "its channels"}}) {
    EXPECT_TRUE(refused(bytes_of(file), words)) << file;
  }
}

TEST_F(Pictures, EveryPageAndInkIsRead) {
  for (const char* format : {"tiff", "gif", "pgm"}) {
    const Bytes file = converted(pgm(), fmt::format("+dither ( +clone -flip ) {}", format));
    EXPECT_EQ(load_as_stored(file).pages.size(), 2) << format;
    const Picture stacked = load(file);
    EXPECT_EQ(stacked.height, 2 * height) << format;
    EXPECT_EQ(stacked.samples.back(), grey[width - 1]) << format;
  }
  const Bytes inks =
      with_header("P7\nWIDTH 30\nHEIGHT 24\nDEPTH 4\nMAXVAL 255\nTUPLTYPE CMYK\nENDHDR\n", samples);
  const Picture picture = load(converted(inks, "tiff"));
  EXPECT_EQ(picture.channel_names().back(), "black");
  EXPECT_EQ(picture.samples, widened(samples));
}

TEST_F(Pictures, AFormatThatCannotBeReadIsNamed) {
  EXPECT_TRUE(refused(joined({Bytes(128), with_header("DICM", samples)}), "DICOM"));
  EXPECT_TRUE(refused(joined({Bytes(4), with_header("ftypavif", samples)}), "AVIF"));
  Bytes animated = files().at(1);
  const Bytes chunk = from_hex("00000008 6163544c 0000000200000000 f38d9370");
  animated.insert(animated.begin() + 33, chunk.begin(), chunk.end());
  EXPECT_TRUE(refused(animated, "animated PNG"));
}

TEST_F(Pictures, WhatIsWrittenIsReadBackTheSame) {
  const auto noise = [&](std::size_t channels, unsigned maximum, std::size_t pages = 1) {
    Picture like{7, 5, channels};
    like.maximum = maximum;
    return PictureFile{unpacked(samples, Pages(pages, like))};
  };
  for (const auto& [picture, name] : std::vector<std::pair<PictureFile, std::string>>{
           {noise(1, 1), "a.png"},
           {noise(1, 1), "a.pbm"},
           {noise(1, 15), "a.PNG"},
           {noise(2, 255), "a.png"},
           {noise(4, 65535), "a.png"},
           {noise(3, 255), "a.bmp"},
           {noise(1, 15), "a.tiff"},
           {noise(4, 255, 3), "a.tif"},
           {noise(1, 65535, 2), "a.tif"},
           {noise(3, 1023, 2), "a.ppm"},
           {noise(2, 7), "-"},
           {noise(1, 1), "a.bmp"},
           {{{{2, 1, 1, {0, 255}}}}, "mask.bmp"},
           {{{{2, 1, 3, {9, 9, 9, 4, 4, 4}}}}, "grey-by-chance.png"}}) {
    EXPECT_EQ(load_as_stored(encode_picture(picture, name)), picture) << name;
  }
  for (const PictureFile& picture : {noise(1, 255, 2), noise(3, 15), noise(1, 4095)}) {
    EXPECT_TRUE(
        test::fails(Failure::usage, "cannot hold", [&] { encode_picture(picture, "a.png"); }));
  }
}

TEST_F(Pictures, GreyStaysGreyAndKeepsItsAlpha) {
  stbi_write_png(path.c_str(), width, height, 2, samples.data(), 0);
  const Picture picture = load();
  EXPECT_EQ(picture.channel_names(), (ChannelNames{"grey", "alpha"}));
  EXPECT_EQ(picture.samples, widened(ByteView(samples).first(2 * width * height)));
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
  EXPECT_EQ(load(preview_png({width, height, 3, widened(samples)})).samples, widened(samples));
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
    const CriticalValues found =
        Difference{.samples = side * side}.critical_values(published.level);
    EXPECT_NEAR(100 * found.least_npcr, published.least_npcr, 0.00005);
    EXPECT_NEAR(100 * found.least_uaci, published.least_uaci, 0.00005);
    EXPECT_NEAR(100 * found.most_uaci, published.most_uaci, 0.00005);
  }
}

TEST(PictureStatistics, TheIdealsFollowTheMaximum) {
  const Difference binary{.maximum = 1, .samples = 400};
  EXPECT_EQ(binary.ideal_npcr(), 0.5);
  EXPECT_EQ(binary.ideal_uaci(), 0.5);
  EXPECT_DOUBLE_EQ(binary.uaci_deviation(), 0.025);
}

TEST(PictureStatistics, SamplesArePackedWithTheHighestBitFirst) {
  const Pages pages{{3, 1, 1, {0xabc, 0x123, 0xf0f}, 4095}, {1, 1, 1, {1}, 1}};
  EXPECT_EQ(to_hex(packed(pages)), "abc123f0f8");
  EXPECT_EQ(unpacked(packed(pages), pages), pages);
}

}  // namespace
}  // namespace counterchain::audit
