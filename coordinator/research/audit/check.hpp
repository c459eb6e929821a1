#pragma once

#include <random>

#include "common/crypto/mode/message.hpp"
#include "coordinator/research/audit/picture/picture.hpp"
#include "coordinator/research/report/page.hpp"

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
  // Its value is the same for weak and strong schemes, so no claim may rest on it.
  bool is_only_a_figure = false;
};

// A check's value, as a table shows it.
std::string figure(std::optional<double> value);

// A check graded by its p-value.
Check statistical(Check check);

// A key, an IV and further random draws, all fixed by the seed, a purpose and an index.
class SeededKeys {
 public:
  SeededKeys(const Subject& subject, std::string_view purpose, std::size_t index = 0);

  Bytes draw_bytes(std::size_t size);
  std::size_t draw_below(std::size_t limit) { return draws_() % limit; }
  // As a user must for each message.
  void renew_iv();

  // Unpadded, so that only a MAC or a tag can refuse a changed message.
  MessageSettings unpadded() const { return {scheme_, key, iv_, Padding::none}; }
  // The ciphertext that stands in the plaintext's place, without head, padding or trailer.
  Bytes encrypt(ByteView plaintext) const;
  Picture encrypt(const Picture& plain) const;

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

// Whether flipping one bit, of a block or of the key, flips each output bit half of the time.

Check avalanche(const Subject& subject);
// The worst bias in that check which chance can explain, at the audit's level.
double avalanche_noise_floor(const Cipher& cipher);

Check key_sensitivity(const Subject& subject);

// Whether a search over small differences, and integrals, tells the bare cipher from random.
Check distinguisher(const Subject& whole_scheme);

// Whether anything repeats, or shows through, when the plaintext is constant.

Check repeated_blocks(const Subject& subject);
Check block_key_period(const Subject& subject);

// Each sequence is the ciphertext of zeros under a key of its own.
std::vector<Check> nist_checks(const Subject& subject, std::size_t sequences);

// How many keys back the last of these block keys occurred before, if it did.
std::optional<std::size_t> period_of(ByteView keys);

enum class PractRand { passed, failed, unfinished, missing };

// Has PractRand's RNG_test, from the PATH, judge 2^size_log2 bytes: the ciphertext of zeros under
// the subject's index-th key.
PractRand run_practrand(const Subject& subject, std::size_t index, unsigned size_log2);

// What a mode does with changed and repeated messages.

// The size of the message in the Counter Chain paper's comparison.
inline constexpr std::size_t message_blocks = 1000;

struct ModeBehaviour {
  // One bit is flipped in each block of a raw message in turn, head and trailer included.
  std::size_t flips = 0;
  std::size_t flips_caught = 0;
  // The most plaintext blocks that one unnoticed flip spoiled.
  std::optional<std::size_t> blocks_spoiled{};
  // The ciphertext blocks that change with the first plaintext block.
  std::size_t blocks_chained = 0;
  // Those that change when the message is encrypted again under a new IV.
  std::size_t blocks_fresh = 0;
};

ModeBehaviour behaviour_of(const Subject& subject);

// tamper-detection, sealed-tamper-detection, error-propagation, chain-dependency, fresh-ciphertext.
std::vector<Check> mode_checks(const Subject& subject);

// Every mode that suits the subject's cipher, without block keys.
report::Table compare_modes(const Subject& subject);

inline constexpr std::string_view modes_key =
    "Chained: ciphertext blocks that change with the first plaintext block, and so cannot be "
    "encrypted at once. Spoiled: plaintext blocks lost to one unnoticed flipped bit. Caught: flips "
    "that the mode's own MAC or tag refuses. Fresh: a repeated message gets a new ciphertext, "
    "given a new IV or counter. Added: bytes beyond the padding. Ciphers: those that the mode can "
    "use.";

// The statistics of one encrypted picture: histogram, distribution, recurrence, block-entropy and
// the three adjacent correlations.
std::vector<Check> picture_checks(const Subject& subject, const Picture& plain);

// The picture beside its ciphertext, as picture_checks() sees it.
report::Gallery plain_and_encrypted(const Subject& subject, const Picture& plain);

// How ciphertext relates to its plaintext, and to the ciphertext of a plaintext much like it.
// Two messages share a key, and each has its own IV.

Check plaintext_correlation(const Subject& subject, const Picture& plain);
Check linear(const Subject& subject);
Check differential(const Subject& subject);

// npcr and uaci.
std::vector<Check> one_pixel_checks(const Subject& subject, const Picture& plain);
// The exception: those two under one IV, as papers on image encryption define them.
std::vector<Check> same_iv_checks(const Subject& subject, const Picture& plain);

}  // namespace counterchain::audit
