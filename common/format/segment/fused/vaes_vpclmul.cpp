#include "common/format/segment/fused/vaes_vpclmul.hpp"

#include "common/crypto/cipher/aes/ymm.hpp"
#include "common/crypto/ghash/polyval.hpp"

namespace counterchain::fused {
namespace {

using aes::Cursor;
using aes::RoundKeys;
using aes::Ymm;
using namespace polyval;

// A step takes one row through the cipher and, among the rounds, one through the hash.
constexpr std::size_t width = row_vectors;
static_assert(lanes == row_blocks && lanes == aes::max_lanes);

// RoundKeys whose number the compiler knows. Every instruction in a step costs, branches too.
template <std::size_t count>
struct FixedKeys {
  static constexpr std::size_t rounds = count;
  const std::uint8_t (*key)[block_size];
};

__m128i with_fixed(const RoundKeys& keys, auto loop) {
  switch (keys.rounds) {
    case 10:
      return loop(FixedKeys<10>{keys.key});
    case 12:
      return loop(FixedKeys<12>{keys.key});
    default:
      return loop(FixedKeys<14>{keys.key});
  }
}

// Spreads the calls of `work` for each vector evenly over the rounds.
auto among_rounds(auto work) {
  return [work](std::size_t round) {
    const std::size_t i = round * width / aes::most_middle_rounds;
    if (i != (round + 1) * width / aes::most_middle_rounds) {
      work(i);
    }
  };
}

// Hides where a value came from, so that the compiler keeps nothing else that follows from it.
template <typename Value>
Value opaque(Value value) {
  asm volatile("" : "+r"(value));
  return value;
}

// The next block of each of the chains, which are equally far apart. Two addresses and seven
// offsets fit in registers, where sixteen addresses would each need a load.
template <typename Byte>
struct Row {
  Byte* operator[](std::size_t lane) const { return halves[lane / width] + offsets[lane % width]; }
  void advance() {
    halves[0] = opaque(halves[0] + block_size);
    halves[1] = opaque(halves[1] + block_size);
  }

  Byte* halves[2];
  std::size_t offsets[width];
};

// Advances every chain by whole batches of steps. The row that a step hashes and stores is the one
// before, so each chain must have made a block already. Returns the sum of those rows' products.
[[gnu::flatten, gnu::noinline]] __m128i encrypt_rows(auto keys, const Cursor* chains,
                                                     std::size_t steps, const Powers& powers) {
  Row<const std::uint8_t> in{{chains[0].in, chains[width].in}, {}};
  Row<std::uint8_t> out{{chains[0].out - block_size, chains[width].out - block_size}, {}};
#pragma GCC unroll 8
  for (std::size_t lane = 1; lane < width; ++lane) {
    in.offsets[lane] = out.offsets[lane] = opaque(chains[lane].in - chains[0].in);
  }
  alignas(64) std::uint8_t made[lanes][block_size];
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    aes::store_block(aes::load_block(chains[lane].state), made[lane]);
  }
  asm volatile("" : "+m"(made));

  __m128i hash{};
  for (; steps > 0; steps -= batch_rows) {
    Products products;
#pragma GCC unroll 4
    for (std::size_t row = 0; row < batch_rows; ++row) {
      const __m256i first_key = Ymm::broadcast(keys.key[0]);
      __m256i x[width];
      for (std::size_t i = 0; i < width; ++i) {
        const std::uint8_t* const from[2] = {in[2 * i], in[2 * i + 1]};
        x[i] = Ymm::gather(from, 0) ^ first_key ^ Ymm::load(made[2 * i]);
      }
      const auto hash_and_store = [&](std::size_t i) {
        const __m256i two = Ymm::load(made[2 * i]);
        Ymm::store_first(two, out[2 * i]);
        // Through memory, since extracting it would take a turn from the rounds.
        aes::store_block(aes::load_block(made[2 * i + 1]), out[2 * i + 1]);
        __m256i blocks = reversed(two);
        // The sum so far ages by one batch of steps, as does the last chain's first block.
        if (row == 0 && i == width - 1) {
          blocks ^= _mm256_set_m128i(hash, __m128i{});
        }
        products.add(blocks, powers, row * width + i);
      };
      aes::middle_rounds<Ymm, aes::Way::encrypt>(keys, x, among_rounds(hash_and_store));
      const __m256i last_key = Ymm::broadcast(keys.key[keys.rounds]);
      for (std::size_t i = 0; i < width; ++i) {
        Ymm::store(Ymm::encrypt_last_round(x[i], last_key), made[2 * i]);
      }
      asm volatile("" : "+m"(made));
      in.advance();
      out.advance();
    }
    hash = products.sum();
  }
#pragma GCC unroll 16
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    aes::store_block(aes::load_block(made[lane]), out[lane]);
    aes::store_block(aes::load_block(made[lane]), chains[lane].state);
  }
  return hash;
}

// By how many blocks each chain runs ahead of the one before, so that few share a cache set. Long
// chains repay a set each, and short ones only that no more than four share one.
std::size_t stagger_for(std::size_t share) {
  constexpr std::size_t half_of_the_sets = 2048 / block_size;
  const std::size_t spacing = share >= 1024 ? 4 : 1;
  std::size_t stagger = 0;
  while ((share + stagger + spacing - 1) % half_of_the_sets < 2 * spacing - 1) {
    ++stagger;
  }
  return stagger;
}

void skip(Cursor& at, std::size_t blocks) {
  at.in += blocks * block_size;
  at.out += blocks * block_size;
}

[[gnu::flatten, gnu::noinline]] __m128i decrypt_rows(auto keys, Cursor at, std::size_t batches,
                                                     const Powers& powers, __m128i hash) {
  __m256i state = Ymm::broadcast(at.state);
  for (; batches > 0; --batches) {
    Products products;
#pragma GCC unroll 4
    for (std::size_t row = 0; row < batch_rows; ++row) {
      const std::uint8_t* const hashed = opaque(at.in);
      const auto previous = aes::vectors_before<Ymm>(at.in, state);
      state = Ymm::broadcast(at.in + (row_blocks - 1) * block_size);
      const auto hash_two = [&](std::size_t i) {
        __m256i blocks = load_two_reversed(hashed + 2 * i * block_size);
        if (row == 0 && i == 0) {
          blocks ^= _mm256_zextsi128_si256(hash);
        }
        products.add(blocks, powers, row * width + i);
      };
      aes::masked_batch<Ymm, aes::Way::decrypt, width>(keys, aes::vectors_at<Ymm>(at.in), previous,
                                                       at.out, among_rounds(hash_two));
      skip(at, row_blocks);
    }
    hash = products.sum();
  }
  Ymm::store_first(state, at.state);
  return hash;
}

}  // namespace

// GHASH is a sum of each block times the key's power for its place, so any order will do. The steps
// that all chains take together are hashed row by row, and the gaps between them afterwards.
void encrypt_chains(const RoundKeys& keys, const Cursor (&chains)[lanes], std::size_t blocks,
                    Ghash hash) {
  const std::size_t share = blocks / lanes + 1;
  const std::size_t stagger = stagger_for(share);
  const std::size_t stride = share + stagger;
  const std::size_t last_room = blocks - (lanes - 1) * stride;
  const std::size_t steps = (last_room - 1) / batch_rows * batch_rows;

  Cursor at[lanes];
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    at[lane] = chains[lane];
  }
  const auto run_unhashed = [&](std::size_t first, std::size_t end, std::size_t count) {
    if (count != 0) {
      aes::vaes_routines.cbc_encrypt(keys, at + first, end - first, count);
      for (std::size_t lane = first; lane < end; ++lane) {
        skip(at[lane], count);
      }
    }
  };
  for (std::size_t first = lanes; first-- > 0;) {
    run_unhashed(first, lanes, first == 0 ? 1 : stagger);
  }

  const __m128i key = load_key(hash.key);
  const __m128i past_rows = power(key, steps);
  Powers powers;
  raise(key, powers, stride, 1);
  const __m128i rows =
      with_fixed(keys, [&](auto fixed) { return encrypt_rows(fixed, at, steps, powers); });
  for (Cursor& chain : at) {
    skip(chain, steps);
  }

  std::uint8_t* const body = chains[0].out;
  for (std::size_t end = lanes; end > 0; --end) {
    const std::uint8_t* chain_end = end == lanes ? body + blocks * block_size : chains[end].out;
    run_unhashed(0, end, (chain_end - at[end - 1].out) / block_size);
  }

  raise(key, powers);
  __m128i sum = load_reversed(hash.value);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const std::uint8_t* gap = body + (lane * stride + steps) * block_size;
    sum = multiply(sum, past_rows);
    sum = lane < lanes - 1 ? add_blocks(powers, gap, stride - steps, sum)
                           : add_blocks(powers, gap, last_room - steps, sum ^ rows);
  }
  store_reversed(sum, hash.value);
}

void decrypt_chain(const RoundKeys& keys, Cursor at, std::size_t blocks, Ghash hash) {
  Powers powers;
  raise(load_key(hash.key), powers);
  const std::size_t rest = blocks % batch_blocks;
  const __m128i sum = with_fixed(keys, [&](auto fixed) {
    return decrypt_rows(fixed, at, blocks / batch_blocks, powers, load_reversed(hash.value));
  });
  skip(at, blocks - rest);
  store_reversed(add_blocks(powers, at.in, rest, sum), hash.value);
  aes::vaes_routines.cbc_decrypt(keys, at, rest);
}

}  // namespace counterchain::fused
