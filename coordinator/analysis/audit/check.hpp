#pragma once

#include <random>

#include "common/mode/message.hpp"
#include "coordinator/analysis/significance.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain::audit {

// An audit has some 30 statistical checks, so it faults a sound scheme for about 1 seed in 300.
inline constexpr double level = 1e-4;

// What is audited. The results depend on the seed, and never on the threads.
struct Subject {
  Scheme scheme;
  std::uint64_t seed = 1;
  unsigned threads = 1;
};

struct Check {
  std::string name;
  std::optional<double> value{};
  // Of an ideal scheme, where there is one right answer.
  std::optional<double> expected{};
  Grade grade = Grade::not_applicable;
  std::optional<double> p_value{};
  // What the value is, in whole sentences.
  std::string detail{};
  std::vector<report::Block> figures{};
};

// A check's value, as a table shows it.
std::string figure(std::optional<double> value);

// A check graded by its p-value.
Check statistical(Check check);

// A key, an IV and further random draws, all fixed by the seed, a purpose and an index.
class Trial {
 public:
  Trial(const Subject& subject, std::string_view purpose, std::size_t index = 0);

  Bytes draw_bytes(std::size_t size);
  std::size_t draw_below(std::size_t limit) { return draws_() % limit; }
  // As a user must for each message.
  void renew_iv();

  // Unpadded, so that only a MAC or a tag can refuse a changed message.
  MessageSettings unpadded() const { return {scheme_, key, iv_, Padding::none}; }
  // The ciphertext that stands in the plaintext's place, without head, padding or trailer.
  Bytes encrypt(ByteView plaintext) const;

  Bytes key;

 private:
  Scheme scheme_;
  std::mt19937_64 draws_;
  Bytes iv_;
};

inline void flip_bit(MutableBytes bytes, std::size_t bit) {
  bytes[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
}

inline double share(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// How many of their blocks, of that size, differ.
std::size_t differing_blocks(ByteView a, ByteView b, std::size_t block_size);

}  // namespace counterchain::audit
