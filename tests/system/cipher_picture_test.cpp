#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

class CipherPicture : public Program {
 protected:
  void SetUp() override {
    write_random("pixels", 8 * 24 * 16);
    prelude = fmt::format(R"(
      key='--raw --cipher aes-128 --key-hex {0}'
      ctr="$key --mode ctr --iv-hex {0}"
    )",
                          std::string(32, '7'));
  }
};

TEST_F(CipherPicture, ItsPixelsAreTheRawMessageOfThePlainOnes) {
  ok(R"(
    for form in 'gray 8' 'rgb 8' 'rgba 8' 'gray 16' 'rgba 16'; do
      set -- $form
      convert -size 24x16 -depth $2 -endian MSB $1:'pixels[0]' plain.png
      bare() { convert $3 -depth $2 -endian MSB $1:-; }
      counterchain encrypt --image $key --mode ecb --force plain.png -o cipher.png
      cmp <(bare $form cipher.png) <(bare $form plain.png | counterchain encrypt $key --mode ecb --padding none)
      counterchain decrypt --image $key --mode ecb < cipher.png > back.png
      cmp <(bare $form back.png) <(bare $form plain.png)
    done)");
}

TEST_F(CipherPicture, AnyMaximumAndAllPagesComeBack) {
  write("odd.pgm", std::string("P5\n3 1\n250\n\0\7\xfa", 14));
  write("bits.pbm", "P4\n3 3\n\xa0\x40\xe0");
  write("pages.pgm", "P5\n1 2\n4095\n\1a\2bP5\n2 1\n255\ncd");
  ok(R"(
    for plain in odd.pgm bits.pbm pages.pgm; do
      counterchain encrypt --image $ctr --local 2 $plain -o cipher-$plain
      counterchain decrypt --image $ctr cipher-$plain -o back-$plain
      cmp back-$plain $plain
      cmp -s cipher-$plain $plain && exit 1
    done; true)");
}

TEST_F(CipherPicture, WhatWouldLoseSamplesIsRefused) {
  write("plain.pgm", "P2 3 1 250 0 7 250");
  const std::string encrypt = "counterchain encrypt --image plain.pgm ";
  refused(encrypt + "$key -o out.png", 2, "cc adds 32 bytes");
  refused(encrypt + "$key --mode ecb -o out.png", 2, "would pad");
  refused(encrypt + "$ctr --padding pkcs7 -o out.png", 2, "--padding must be none");
  refused(encrypt + "$ctr -o out.jpg", 2, "losslessly");
  refused(encrypt + "$ctr -o out.png", 2, "name a .pam file");
  refused(encrypt + "$ctr --force -o plain.pgm", 2, "the input");
  refused(encrypt + "-k none -o out.png", 2, "--image needs --raw");
  EXPECT_EQ(ok("ls -A"), "pixels\nplain.pgm\n");
}

TEST_F(CipherPicture, AConfiguredPictureIsTheAudits) {
  write("config", "image = photo.png\n");
  ok("cmp <(counterchain encrypt --config config $ctr pixels) <(counterchain encrypt $ctr pixels)");
}

}  // namespace
}  // namespace counterchain::test
