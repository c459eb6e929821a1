#include "common/format/pack/compression.hpp"

#include <gtest/gtest.h>

#include "common/format/pack/cell.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {
namespace {

// Four bits of entropy in each byte.
Bytes hex_text(std::size_t size) { return copy_of(bytes_of(to_hex(seeded_bytes(size / 2, size)))); }

Bytes shrunk(Bytes cell, int level = 1) {
  cell.resize(Compressor(level).shrink(cell));
  return cell;
}

// Gives the frame a few bytes at a time, and takes as few.
Bytes expanded_in_steps(ByteView frame, Expander& expander) {
  Bytes all;
  Bytes out(1000);
  for (std::size_t count = 1; count != 0 || !frame.empty();) {
    const std::size_t size = std::min<std::size_t>(frame.size(), 77);
    ByteView some = frame.first(size);
    count = expander.expand_some(some, out, "the frame");
    frame = frame.subspan(size - some.size());
    append(all, ByteView(out).first(count));
  }
  return all;
}

TEST(Frames, ACellComesBackFromEveryKindOfLevel) {
  Bytes cell = hex_text(20'000);
  cell.resize(40'000);
  for (const int level : {least_compression, -1, 1, max_compression}) {
    const Bytes frame = shrunk(cell, level);
    EXPECT_LT(frame.size(), level < 0 ? 21'000 : 12'000) << level;
    EXPECT_EQ(to_hex(ByteView(frame).first(4)), "28b52ffd");
    Bytes back(cell.size());
    EXPECT_TRUE(Expander().expand(frame, back) && back == cell) << level;
  }
}

TEST(Frames, WhatWouldNotShrinkStaysAsItIs) {
  for (const std::size_t size :
       {1UL, 9UL, 1000UL, 16 * kibibyte - 1, 16 * kibibyte, 256 * kibibyte}) {
    const Bytes cell = seeded_bytes(size, size);
    EXPECT_TRUE(shrunk(cell) == cell) << size;
  }
}

TEST(Frames, OnlyACellThatLooksRandomAllOverIsNotEvenTried) {
  Bytes twice = seeded_bytes(least_cell_size / 2, 1);
  append(twice, Bytes(twice));
  EXPECT_TRUE(shrunk(twice) == twice);
  constexpr std::size_t eighth = least_cell_size / 8;
  for (std::size_t start = 0; start < least_cell_size; start += eighth) {
    Bytes cell = seeded_bytes(least_cell_size, start);
    std::ranges::fill(MutableBytes(cell).subspan(start, eighth), 0);
    EXPECT_LT(shrunk(cell).size(), least_cell_size - eighth / 2) << start;
  }
}

TEST(Frames, OneOwesNothingToTheCellsBeforeIt) {
  Compressor compressor(1);
  for (const std::size_t size : {1000, 100'000, 100'000, 1000}) {
    Bytes cell = hex_text(size);
    cell.resize(compressor.shrink(cell));
    EXPECT_TRUE(cell == shrunk(hex_text(size))) << size;
  }
}

TEST(Frames, OneThatIsLongerOrShorterThanItsCellIsRefusedAndWritesNothingBeyond) {
  const Bytes cell = hex_text(1000);
  const Bytes frame = shrunk(cell);
  Expander expander;
  for (const std::size_t size : {1, 999, 1001, 2000, 1000}) {
    Bytes room(3000, '!');
    EXPECT_EQ(expander.expand(frame, MutableBytes(room).first(size)), size == cell.size()) << size;
    EXPECT_EQ(copy_of(ByteView(room).subspan(size)), Bytes(room.size() - size, '!')) << size;
  }
}

TEST(Frames, OneThatIsCutOrHasMoreAfterItIsRefused) {
  Bytes room = hex_text(200);
  Bytes frame = shrunk(room);
  const std::size_t whole = frame.size();
  frame.resize(whole + 9, 'x');
  Expander expander;
  for (std::size_t size = 0; size <= frame.size(); ++size) {
    EXPECT_EQ(expander.expand(ByteView(frame).first(size), room), size == whole) << size;
  }
}

TEST(LongFrames, ComeBackInAnyPiecesAndShowACut) {
  const Bytes text = hex_text(600'000);
  Bytes frame;
  const auto write = [&](ByteView more) { append(frame, more); };
  Compressor compressor(1);
  compressor.add(ByteView(text).first(1), false, write);
  compressor.add(ByteView(text).subspan(1), false, write);
  compressor.add({}, true, write);
  Expander whole;
  EXPECT_TRUE(expanded_in_steps(frame, whole) == text);
  EXPECT_FALSE(whole.is_within_a_frame());
  Expander cut;
  expanded_in_steps(ByteView(frame).first(frame.size() - 1), cut);
  EXPECT_TRUE(cut.is_within_a_frame());
}

TEST(LongFrames, AWindowOfMoreThan8MibIsDamage) {
  // The magic, no flags, a window, and a last block of one raw byte.
  const auto expand_with = [](const std::string& window) {
    Expander expander;
    return expanded_in_steps(from_hex("28b52ffd 00 " + window + " 090000 78"), expander);
  };
  EXPECT_EQ(expand_with("68"), Bytes{'x'});
  EXPECT_TRUE(fails(Failure::damaged, "the frame is malformed", [&] { expand_with("69"); }));
}

}  // namespace
}  // namespace counterchain::test
