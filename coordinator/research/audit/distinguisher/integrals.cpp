#include "coordinator/research/audit/distinguisher/integrals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "coordinator/research/audit/parallel.hpp"

namespace counterchain::audit {
namespace {

using Positions = std::vector<std::size_t>;

BlockBits bits_of_bytes(const Positions& positions) {
  BlockBits bits;
  for (const std::size_t at : positions) {
    bits.words[at / 8] |= std::uint64_t{0xff} << 8 * (at % 8);
  }
  return bits;
}

Positions bytes_with(const BlockBits& bits) {
  Positions positions;
  for (std::size_t at = 0; at < max_block_size; ++at) {
    if ((bits.words[at / 8] >> 8 * (at % 8) & 0xff) != 0) {
      positions.push_back(at);
    }
  }
  return positions;
}

// Counts one up in those bytes. False once they are back at zero.
bool count_up(MutableBytes block, std::span<const std::size_t> positions) {
  return std::ranges::any_of(positions, [&](std::size_t at) { return ++block[at] != 0; });
}

// Of the ciphertexts of `start` with every value in those bytes.
BlockBits sum_over(BlockCipher& keyed, Bytes start, std::span<const std::size_t> positions) {
  const std::size_t block = start.size();
  for (const std::size_t at : positions) {
    start[at] = 0;
  }
  // The first byte runs through a batch, and the others change between batches.
  Bytes plain;
  do {
    append(plain, start);
  } while (count_up(start, positions.first(1)));
  Bytes out(plain.size());
  Bytes sums(plain.size());
  do {
    for (const std::size_t at : positions.subspan(1)) {
      if (plain[at] != start[at]) {
        std::uint8_t* bytes = &plain[at];
        const std::uint8_t value = start[at];
        for (std::size_t i = 0; i < 256; ++i) {
          bytes[i * block] = value;
        }
      }
    }
    keyed.encrypt_blocks(plain, out);
    xor_bytes(sums, out, sums);
  } while (count_up(start, positions.subspan(1)));
  BlockBits sum;
  for (std::size_t word = 0; word < sums.size() / 8; ++word) {
    sum.words[word % (block / 8)] ^= load_le64(&sums[8 * word]);
  }
  return sum;
}

// Those of `mask` that sum to zero under one more key and constant.
BlockBits balanced_bits(SeededKeys& draws, const Cipher& cipher, const Positions& positions,
                        BlockBits mask, unsigned threads) {
  const Kernel& kernel = select_kernel(cipher, auto_kernel);
  const Bytes key = draws.draw_bytes(cipher.key_size);
  const Bytes start = draws.draw_bytes(cipher.block_size);
  // A large set is shared out by its last byte.
  const bool is_shared = positions.size() > 2;
  const auto part = [&](std::size_t last) {
    Bytes own = start;
    own[positions.back()] = static_cast<std::uint8_t>(last);
    return sum_over(*kernel.make(key), own,
                    std::span(positions).first(positions.size() - (is_shared ? 1 : 0)));
  };
  BlockBits sum;
  for (const BlockBits& each : map_in_parallel(is_shared ? 256 : 1, threads, part)) {
    sum = sum ^ each;
  }
  return {{mask.words[0] & ~sum.words[0], mask.words[1] & ~sum.words[1]}};
}

std::string purpose_of(std::string_view step, const Cipher& cipher, const BlockBits& bytes) {
  return fmt::format("{} {} {}", step, cipher.name, bytes.hex(cipher.block_size));
}

}  // namespace

std::optional<Witness> confirm_integral(const Subject& subject, const Cipher& cipher,
                                        const BlockBits& bytes, const BlockBits& mask) {
  // A random permutation's sum is zero in each bit half of the time.
  const auto sets = std::max<std::uint64_t>(2, divide_rounding_up(40, mask.count()));
  SeededKeys draws(subject, purpose_of("integral's confirmation", cipher, bytes));
  for (std::uint64_t set = 0; set < sets; ++set) {
    if (balanced_bits(draws, cipher, bytes_with(bytes), mask, subject.threads) != mask) {
      return std::nullopt;
    }
  }
  return Witness{Witness::Kind::integral,
                 bytes,
                 mask,
                 1,
                 sets,
                 std::exp2(-static_cast<double>(sets) * mask.count())};
}

std::optional<Witness> find_integral(const Subject& subject, const Cipher& cipher,
                                     std::size_t size) {
  constexpr int trials = 24;
  const std::size_t block = cipher.block_size;
  const auto bytes_from = [&](std::size_t first) {
    return bits_of_bytes({first, first + size - 1});
  };
  const auto masks = map_in_parallel(block - size + 1, subject.threads, [&](std::size_t first) {
    SeededKeys draws(subject, purpose_of("integral", cipher, bytes_from(first)));
    BlockBits mask{{UINT64_MAX, block > 8 ? UINT64_MAX : 0}};
    for (int trial = 0; trial < trials && mask.count() != 0; ++trial) {
      mask = balanced_bits(draws, cipher, bytes_with(bytes_from(first)), mask, 1);
    }
    return mask;
  });
  const auto best = std::ranges::max_element(masks, {}, &BlockBits::count);
  return best->count() == 0
             ? std::nullopt
             : confirm_integral(subject, cipher, bytes_from(best - masks.begin()), *best);
}

std::optional<BlockBits> closed_group_in(const Subject& subject, const Cipher& cipher) {
  constexpr std::size_t group_size = 4;
  SeededKeys draws(subject, "closed group");
  const auto keyed = select_kernel(cipher, auto_kernel).make(draws.draw_bytes(cipher.key_size));
  std::map<Positions, Positions> inputs_by_reach;
  for (std::size_t at = 0; at < cipher.block_size; ++at) {
    BlockBits reached;
    for (std::size_t trial = 0; trial < 64; ++trial) {
      Bytes pair = draws.draw_bytes(cipher.block_size);
      append(pair, Bytes(pair));
      flip_bit(pair, 8 * at + trial % 8);
      keyed->encrypt_blocks(pair, pair);
      for (std::size_t word = 0; word < cipher.block_size / 8; ++word) {
        reached.words[word] |=
            load_le64(&pair[8 * word]) ^ load_le64(&pair[cipher.block_size + 8 * word]);
      }
    }
    inputs_by_reach[bytes_with(reached)].push_back(at);
  }
  for (const auto& [reach, inputs] : inputs_by_reach) {
    if (reach.size() == group_size && inputs.size() == group_size) {
      return bits_of_bytes(inputs);
    }
  }
  return std::nullopt;
}

}  // namespace counterchain::audit
