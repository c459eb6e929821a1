#pragma once

#include "coordinator/io/input.hpp"
#include "coordinator/research/audit/nist/suite.hpp"

namespace counterchain {

// At the usual length, most of NIST's tests count as no more.
inline constexpr std::uint64_t usual_most_sequences = 1000;

// For each of 16 verdicts, so that ideal data fails any of them in about one run of a hundred.
inline constexpr double randomness_level = nist::sequence_level / 16;

struct RandomnessSettings {
  // In bytes. A shorter input is one sequence.
  std::size_t sequence_size = nist::usual_sequence_bits / 8;
  // Read no more than this many. Otherwise all is read, and usual_most_sequences are tested.
  std::optional<std::uint64_t> sequences{};
  unsigned threads = 1;
  // The input's first bytes, if they have been read already, since a pipe cannot go back.
  ByteView head{};
  // Told how many bytes have been read.
  std::function<void(std::uint64_t)> progress{};
};

struct Randomness {
  Histogram histogram;
  // Of each byte with the next, and of the last with the first.
  Correlation serial;
  std::uint64_t sequences = 0;
  std::uint64_t sequence_bits = 0;
  std::vector<nist::Result> nist;
};

Randomness measure_randomness(Input& input, const RandomnessSettings& settings);

}  // namespace counterchain
