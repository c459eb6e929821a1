#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

const std::string endless_ctr = fmt::format(
    "counterchain encrypt --raw --mode ctr --key-hex {:064} --iv-hex {:032} < /dev/zero", 1, 2);

class Analyze : public Program {
 protected:
  json analysis(const std::string& arguments) const {
    return json::parse(ok("counterchain analyze --json " + arguments));
  }

  // The file's bits, 25 to a line, as in NIST's data.e.
  std::string bit_text(std::string_view name, std::string_view line_end) const {
    std::string bits;
    for (const char byte : read(name)) {
      bits += fmt::format("{:08b}", static_cast<unsigned char>(byte));
    }
    std::string text;
    for (std::size_t at = 0; at < bits.size(); at += 25) {
      text += fmt::format("   {}{}", bits.substr(at, 25), line_end);
    }
    return text;
  }

  static long count(const json& found, std::string_view verdict) {
    return std::ranges::count_if(found["nist"],
                                 [&](const json& test) { return test["verdict"] == verdict; });
  }
};

TEST_F(Analyze, AFileAndAPipeGiveTheSameAnswer) {
  write_random("data", 300'000);
  const json found = analysis("data");
  EXPECT_EQ(found, analysis("--threads 1 < <(cat data)"));
  EXPECT_EQ(found["bytes"], 300'000);
  EXPECT_EQ(found["sequences"], 2);
  EXPECT_EQ(found["nist_bytes"], 250'000);
  EXPECT_EQ(found["histogram"].size(), 256);
  EXPECT_GT(found["entropy"], 7.999);
  EXPECT_NEAR(found["chi_square"], 255, 100);
  EXPECT_NEAR(found["serial_correlation"], 0, 0.01);
  EXPECT_EQ(found["nist"].size(), 15);
  EXPECT_EQ(count(found, "fail"), 0);
  EXPECT_THAT(ok("counterchain analyze data"),
              ContainsRegex("250000 of the 300000 bytes.*linear-complexity +2 .* pass"));
}

TEST_F(Analyze, AesInCounterModePassesAtTheExpectedRate) {
  const json found = analysis("--sequences 60 < <(" + endless_ctr + ")");
  EXPECT_EQ(found["bytes"], 60 * 125'000);
  EXPECT_EQ(count(found, "pass"), 15);
  const json& templates = found["nist"][7];
  EXPECT_EQ(templates["p_values"].size(), 148);
  EXPECT_NEAR(templates["proportion"], 0.99, 0.004);
}

TEST_F(Analyze, ConstantAndCountingBytesFail) {
  const json constant = analysis("--sequences 1 /dev/zero");
  EXPECT_EQ(constant["entropy"], 0);
  EXPECT_TRUE(constant["serial_correlation"].is_null());
  EXPECT_EQ(count(constant, "pass"), 0);
  EXPECT_EQ(count(constant, "fail"), 13);

  std::string bytes;
  while (bytes.size() < 128'000) {
    bytes += static_cast<char>(bytes.size());
  }
  write("counting", bytes);
  const json counting = analysis("counting");
  EXPECT_EQ(counting["entropy"], 8);
  EXPECT_EQ(counting["chi_square_verdict"], "fail");
  // Counting has as many ones as zeros, so only the tests of patterns can see it.
  for (const json& test : counting["nist"]) {
    const std::string name = test["name"];
    if (name == "dft" || name == "serial" || name == "universal" || name.ends_with("template")) {
      EXPECT_EQ(test["verdict"], "fail") << name;
    }
  }
}

TEST_F(Analyze, ShortInputIsNotApplicable) {
  EXPECT_EQ(count(analysis("/dev/null"), "not applicable"), 15);
  EXPECT_THAT(ok("counterchain analyze /dev/null"), ContainsRegex("frequency.*not applicable"));
  write_random("short", 16);
  EXPECT_EQ(count(analysis("short"), "not applicable"), 10);
}

TEST_F(Analyze, MemoryDoesNotGrowWithTheNumberOfSequences) {
  const auto peak = [&](int sequences) {
    const Outcome outcome = run(fmt::format(
        "exec counterchain analyze --threads 2 --sequence-bits 24000 --sequences {} /dev/urandom",
        sequences));
    EXPECT_EQ(outcome.status, 0);
    return outcome.peak_memory;
  };
  // Keeping these sequences would take over 3 MiB.
  EXPECT_LT(peak(3000), peak(100) + 2 * mebibyte);
}

TEST_F(Analyze, AnEndlessEncryptionEndsQuietlyWhenItsReaderDoes) {
  const Outcome outcome =
      run(endless_ctr + " | counterchain analyze --sequences 1 >out || exit ${PIPESTATUS[0]}");
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Analyze, BitsAsTextGiveWhatThePackedBitsGive) {
  write_random("packed", 20'000);
  write("unix", bit_text("packed", "\n"));
  write("windows", "\xef\xbb\xbf" + bit_text("packed", "\t\r\n"));
  const std::string flags = "--sequence-bits 50000 ";
  const json expected = analysis(flags + "packed");
  for (const char* input : {"unix", "<(sed 's/./&,/g' unix)", "< <(cat windows)"}) {
    EXPECT_EQ(analysis(flags + "--bits " + input), expected) << input;
  }
  const Outcome odd = run("(cat unix; echo 101) | counterchain analyze --json --bits " + flags);
  EXPECT_EQ(json::parse(odd.out), expected);
  EXPECT_THAT(odd.err, HasSubstr("160003 bits, and only the 160000"));
}

TEST_F(Analyze, AnotherCharacterAmongBitsIsNamedWithItsPlace) {
  write("digits", "0101\r\n\r\n 012");
  refused("counterchain analyze --bits digits", 2, "digits has '2' at line 3, column 4");
  refused("counterchain analyze --bits /dev/zero", 2, "the code 0x00 at line 1, column 1");
}

TEST_F(Analyze, BitsInAnotherEncodingAreRefusedUntilConverted) {
  write("bits", "01010101 11110000\r\n");
  for (const std::string encoding : {"utf-16le", "utf-16be", "utf-16"}) {
    ok("iconv -t " + encoding + " bits > wide");
    refused("counterchain analyze --bits wide", 2, "iconv -f UTF-16 -t UTF-8");
  }
  EXPECT_EQ(analysis("--bits <(iconv -f UTF-16 -t UTF-8 wide)"), analysis("--bits bits"));
}

TEST_F(Analyze, MemoryDoesNotGrowWithTheTextOfBits) {
  const auto peak = [&](std::string_view size) {
    const Outcome outcome = run(fmt::format(
        "exec counterchain analyze --bits --sequence-bits 1024 < <(yes 0110100 | head -c {})",
        size));
    EXPECT_EQ(outcome.status, 0);
    return outcome.peak_memory;
  };
  EXPECT_LT(peak("32M"), peak("1M") + 2 * mebibyte);
}

TEST_F(Analyze, TextOfDataOrAPictureIsMeasuredAsBytesOnlyIfAskedFor) {
  write_random("packed", 4096);
  write("text", bit_text("packed", "\r\n"));
  const std::string picture = "convert -size 64x64 -depth 8 gray:packed ";
  for (const auto& [source, words] : std::vector<std::pair<std::string, std::string>>{
           {"cat text", "add --bits"},
           {"(echo bit; cat text)", "add --bits"},
           {"iconv -t utf-16 text", "add --bits"},
           {"iconv -t utf-16be text", "add --bits"},
           {"od -An -tx1 packed", "hex"},
           {"od -An -tu4 packed", "decimal"},
           {"od -Ax -tx1z packed | sed s/^/00/", "hex"},
           {"basenc --base16 -w0 packed", "hex"},
           {"base64 packed", "base64"},
           {"head -c 32 packed | basenc --base64url", "base64"},
           {"(echo -----BEGIN A-----; head -c 99 packed | base64; echo -----END A-----)", "base64"},
           {picture + "png:-", "PNG picture\nhint: give it to --image"},
           {picture + "jpg:-", "JPEG picture"},
           {picture + "bmp:-", "BMP picture"},
           {picture + "tga:-", "TGA picture"},
           {picture + "pgm:-", "PNM picture"},
           {picture + "-set comment a pgm:-", "PNM picture"},
           {picture + "pam:-", "PNM picture"}}) {
    ok(source + " > input");
    refused("counterchain analyze input", 2, words);
    refused("counterchain analyze --sequence-bits 128 < <(cat input)", 2, "add --bytes");
    EXPECT_EQ(analysis("--bytes input")["bytes"], read("input").size()) << source;
  }
  refused("counterchain analyze < <(yes 01)", 2, "a text of bits");
  refused("counterchain analyze --bits --bytes text", 2, "cannot be used together");
}

TEST_F(Analyze, RandomBytesMayBeginLikeAPictureOrAText) {
  write_random("noise", 5000);
  const std::string noise = read("noise");
  const std::string tga = std::string("x\0\2", 3) + noise.substr(0, 13) + "\x18";
  for (const std::string& start :
       std::vector<std::string>{"", "BM", "\xff\xd8\xff\x55", "P5\n\x90", tga, "0101"}) {
    write("input", start + noise);
    EXPECT_EQ(analysis("--sequence-bits 8000 < <(cat input)"),
              analysis("--sequence-bits 8000 --bytes input"));
  }
  for (const std::string plain :
       {"1", "c0de", "Some words, as in a letter.\n", "one\ntwo\nthree\nfour\nfive\nsix\n"}) {
    write("input", plain);
    EXPECT_EQ(analysis("input")["bytes"], plain.size());
  }
}

TEST_F(Analyze, APictureIsMeasuredByItsPixels) {
  write("stripes.pgm", "P2 4 2 255  0 255 0 255  0 255 0 255\n");
  write("other.pgm", "P2 4 2 255  51 255 0 255  0 255 0 0\n");
  const json found = analysis("--image stripes.pgm --against - < other.pgm");
  EXPECT_EQ(found["width"], 4);
  EXPECT_EQ(found["height"], 2);
  EXPECT_EQ(found["channels"], 1);
  EXPECT_EQ(found["entropy"], 1);
  EXPECT_EQ(found["histogram"][255], 4);
  EXPECT_EQ(found["horizontal_correlation"], -1);
  EXPECT_EQ(found["vertical_correlation"], 1);
  EXPECT_EQ(found["diagonal_correlation"], -1);
  EXPECT_EQ(found["npcr"], 0.25);
  EXPECT_EQ(found["uaci"], 0.15);
  EXPECT_EQ(found["critical_values"][0]["npcr_verdict"], "fail");
  EXPECT_EQ(found["critical_values"][0]["uaci_verdict"], "fail");
  EXPECT_FALSE(analysis("--image stripes.pgm").contains("npcr"));
}

TEST_F(Analyze, TwoRandomPicturesPassBesideTheirCriticalValues) {
  write_random("a", 256 * 256, 1);
  write_random("b", 256 * 256, 2);
  EXPECT_THAT(
      ok(R"(
    picture() { echo P5 256 256 255; cat $1; }
    counterchain analyze --image <(picture a) --against <(picture b))"),
      ContainsRegex("256 by 256 pixels, 1 channel.* 99.5341% +pass +33.1594% +33.7677% +pass"));
}

TEST_F(Analyze, APicturesNameMeansNothing) {
  write("plain", "P2 2 1 255 7 9\n");
  ok(R"(
    mkdir scratch
    counterchain analyze --image plain > expected
    for name in 'a[1].png' x:y.png @a -a %d.svg 'a b*'; do
      cp -- plain "$name"
      TMPDIR=$PWD/scratch counterchain analyze --image="$name" | cmp - expected
    done
    rmdir scratch)");
}

TEST_F(Analyze, EachChannelOfAColourPictureIsMeasuredToo) {
  write("one", "P3 2 1 255  0 7 1  255 7 2");
  write("two", "P3 2 1 255  0 7 52  255 8 53");
  const json channels = analysis("--image one --against two")["by_channel"];
  ASSERT_EQ(channels.size(), 3);
  EXPECT_EQ(channels[0]["entropy"], 1);
  EXPECT_EQ(channels[0]["npcr"], 0);
  EXPECT_EQ(channels[1]["channel"], "green");
  EXPECT_EQ(channels[1]["entropy"], 0);
  EXPECT_EQ(channels[1]["npcr"], 0.5);
  EXPECT_EQ(channels[2]["uaci"], 0.2);
}

TEST_F(Analyze, DamagedPixelsAreRefused) {
  write_random("pixels", 64 * 64);
  ok("for f in png jpg; do convert -size 64x64 -depth 8 gray:pixels a.$f; done");
  std::string png = read("a.png");
  png[png.size() / 2] ^= 1;
  write("flipped.png", png);
  write("holed.jpg", read("a.jpg").erase(1000, 500));
  refused("counterchain analyze --image flipped.png", 2, "cannot read flipped.png as a picture");
  refused("counterchain analyze --image holed.jpg", 2, "Corrupt JPEG data");
  refused("counterchain audit --image holed.jpg", 2, "Corrupt JPEG data");
  write("widened.pgm", "P2 2 1 65535 257 65535\n");
  for (const std::string name : {"a.png", "a.jpg", "widened.pgm"}) {
    EXPECT_EQ(run("counterchain analyze --image " + name).err, "");
  }
}

TEST_F(Analyze, EveryPageAndAVaryingAlphaAreMeasured) {
  write_random("pixels", 4 * 16 * 16);
  ok(R"(
    convert -size 16x16 -depth 8 gray:pixels pages.tiff
    for f in png tga tiff; do
      convert -size 16x16 -depth 8 rgba:pixels alpha.$f
      convert alpha.$f -channel A -evaluate set 100% opaque.$f
      counterchain analyze --image opaque.$f
    done
    convert alpha.png -alpha off colours.png
    cmp <(counterchain analyze --image colours.png) <(counterchain analyze --image opaque.png))");
  const json pages = analysis("--image pages.tiff --against pages.tiff");
  EXPECT_EQ(pages["pages"], 4);
  EXPECT_EQ(pages["entropy"], analysis("--bytes pixels")["entropy"]);
  EXPECT_EQ(pages["by_page"][3]["npcr"], 0);
  EXPECT_LT(pages["by_page"][3]["entropy"], pages["entropy"]);
  EXPECT_EQ(analysis("--image alpha.png")["by_channel"][3]["channel"], "alpha");
  EXPECT_EQ(analysis("--image alpha.png")["entropy"], pages["entropy"]);
  EXPECT_EQ(analysis("--image alpha.tiff"), analysis("--image alpha.png"));
  EXPECT_NEAR(analysis("--image opaque.tga --against alpha.tga")["npcr"], 0.25, 0.01);
  refused("counterchain analyze --image pages.tiff --against alpha.png", 2, "has 4 pages");
}

TEST_F(Analyze, SamplesAreMeasuredAtTheirOwnDepth) {
  write("deep", "P2 4 1 65535  7 9 263 265");
  write("dull", "P2 4 1 65535  0 0 257 257");
  write("narrow", "P2 4 1 255  0 0 1 1");
  const json deep = analysis("--image deep --against dull");
  EXPECT_EQ(deep["maximum"], 65535);
  EXPECT_EQ(deep["entropy"], 2);
  EXPECT_EQ(deep["npcr"], 1);
  EXPECT_EQ(deep["uaci"], 7.5 / 65535);
  EXPECT_EQ(analysis("--image dull"), analysis("--image narrow"));
  refused("counterchain analyze --image deep --against narrow", 2, "a maximum of 255");
}

TEST_F(Analyze, GreyIsComparedWithEachChannelOfAColour) {
  write("dull", "P2 2 1 255  0 10");
  write("clear",
        "P7\nWIDTH 2\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nENDHDR\n" + std::string("\0\0\n\0", 4));
  EXPECT_EQ(analysis("--image dull --against clear")["npcr"], 0.5);
  write("colour", "P3 2 1 255  0 255 0  10 10 61");
  for (const char* pair : {"--image dull --against colour", "--image colour --against dull"}) {
    EXPECT_DOUBLE_EQ(analysis(pair)["npcr"], 2.0 / 6);
    EXPECT_DOUBLE_EQ(analysis(pair)["uaci"], 1.2 / 6);
  }
}

TEST_F(Analyze, AMissingDecoderIsNamed) {
  ok("convert -size 2x1 xc:red png:plain");
  for (const std::string command : {"analyze", "audit"}) {
    refused("PATH=/none $(which counterchain) " + command + " --image plain", 3,
            "install imagemagick");
  }
}

TEST_F(Analyze, TheAuditsConfiguredPictureIsNotTheInput) {
  write("config", "image = missing.png\n");
  EXPECT_EQ(analysis("--config config /dev/null")["bytes"], 0);
}

TEST_F(Analyze, RefusesBadUsage) {
  write("wide", "P2 2 1 255 7 9\n");
  write("tall", "P2 1 2 255 7 9\n");
  refused("counterchain analyze --image wide --against tall", 2, "--against has 1 by 2");
  refused("counterchain analyze --image wide tall", 2, "no other file");
  refused("counterchain analyze --image wide --bits", 2, "--bits does not go with --image");
  refused("counterchain analyze wide --against tall", 2, "--against needs --image");
  refused("counterchain analyze missing", 3, "missing");
  refused("counterchain analyze --sequence-bits 1001 /dev/null", 2, "multiple of 8");
  refused("counterchain analyze --sequences 0 /dev/null", 2, "--sequences");
}

}  // namespace
}  // namespace counterchain::test
