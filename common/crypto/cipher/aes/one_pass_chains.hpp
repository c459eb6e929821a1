#pragma once

#include "common/crypto/cipher/aes/one_pass_loops.hpp"

// Counter Chain in one pass. Most of it is done in steps, each of which makes a row: one block of
// every chain. `Rows` has the loop over those, which each instruction set does in its own way:
//
//   V, most_bodies
//   lag      by how many steps the hash is behind; each chain has made so many blocks before
//   ahead    how many blocks it reads beyond its last step
//   spacing  how many blocks apart long chains are in the cache, whose lines hold four
//   run      advances every chain by whole batches of steps, and sums the rows' products
namespace counterchain::aes {
// Each file keeps its own copies, since the files are compiled for different instructions.
namespace {

static_assert(max_lanes == polyval::row_blocks);

// Rows that share a reduction. With eight, Zen 5 seals two bodies a sixth more slowly.
inline constexpr std::size_t batch_rows = 4;

// Adds vector i of a batch of rows. The sum so far ages by one batch of steps, as does the last
// chain's first block.
template <typename V>
[[gnu::always_inline]] inline void hash_in_row(typename V::Vector blocks, std::size_t i,
                                               __m128i sum, const Powers<V>& powers,
                                               Products<V>& products) {
  blocks = reversed<V>(blocks);
  if (i == chain_width<V> - 1) {
    blocks ^= V::only_last(sum);
  }
  products.add(blocks, powers, batch_vectors - batch_rows * chain_width<V> + i);
}

// How the chains of a body of `blocks` + 1 pass through the steps that all take together.
template <typename Rows>
struct Course {
  using V = Rows::V;

  explicit Course(std::size_t whole_blocks) : blocks(whole_blocks) {}

  // By how many blocks each chain runs ahead of the one before, so that few share a cache set.
  // Short chains repay only that no more than four share one.
  static std::size_t stagger_for(std::size_t share) {
    constexpr std::size_t half_of_the_sets = 2048 / block_size;
    const std::size_t spacing = share >= 1024 ? Rows::spacing : 1;
    std::size_t ahead = 0;
    while ((share + ahead + spacing - 1) % half_of_the_sets < 2 * spacing - 1) {
      ++ahead;
    }
    return ahead;
  }

  static void run_unhashed(Chains& chains, std::size_t first, std::size_t end, std::size_t count) {
    if (count != 0) {
      cbc_encrypt<V>(*chains.keys, chains.at + first, end - first, count);
      for (std::size_t lane = first; lane < end; ++lane) {
        skip(chains.at[lane], count);
      }
    }
  }

  void lead_in(Chains& chains, Powers<V>& powers) const {
    for (std::size_t first = max_lanes; first-- > 0;) {
      run_unhashed(chains, first, max_lanes, first == 0 ? Rows::lag : stagger);
    }
    powers.raise(load_key(chains.hash.key), stride, 1, batch_rows * chain_width<V>);
  }

  // GHASH is a sum of each block times the key's power for its place, so any order will do. The
  // gaps between the rows are hashed last.
  void lead_out(Chains& chains, const std::uint8_t* body, __m128i rows, Powers<V>& powers) const {
    for (Cursor& chain : chains.at) {
      skip(chain, steps);
    }
    for (std::size_t end = max_lanes; end > 0; --end) {
      const std::uint8_t* chain_end = body + (end == max_lanes ? blocks : end * share) * block_size;
      run_unhashed(chains, 0, end, (chain_end - chains.at[end - 1].out) / block_size);
    }
    const __m128i key = load_key(chains.hash.key);
    const __m128i past_rows = polyval::power(key, steps);
    powers.raise(key);
    __m128i sum = load_reversed(chains.hash.value);
    for (std::size_t lane = 0; lane < max_lanes; ++lane) {
      const std::uint8_t* gap = body + (lane * stride + steps) * block_size;
      sum = multiply(sum, past_rows);
      sum = lane < max_lanes - 1 ? add_blocks(powers, gap, stride - steps, sum)
                                 : add_blocks(powers, gap, last_room - steps, sum ^ rows);
    }
    store_reversed(sum, chains.hash.value);
  }

  std::size_t blocks;
  std::size_t share = blocks / max_lanes + 1;
  std::size_t stagger = stagger_for(share);
  std::size_t stride = share + stagger;
  std::size_t last_room = blocks - (max_lanes - 1) * stride;
  std::size_t steps = (last_room - Rows::lag - Rows::ahead) / batch_rows * batch_rows;
};

template <typename Rows, std::size_t count>
[[gnu::noinline]] void encrypt_bodies(const Chains* bodies, std::size_t blocks) {
  const Course<Rows> course(blocks);
  Chains running[count];
  Powers<typename Rows::V> powers[count];
  __m128i sums[count];
  for (std::size_t n = 0; n < count; ++n) {
    running[n] = bodies[n];
    course.lead_in(running[n], powers[n]);
  }
  with_fixed(bodies->keys->rounds, [&]<std::size_t rounds> {
    Rows::template run<rounds>(running, course.steps, powers, sums);
  });
  for (std::size_t n = 0; n < count; ++n) {
    course.lead_out(running[n], bodies[n].at[0].out, sums[n], powers[n]);
  }
}

template <typename Rows>
void cc_encrypt_hashing(const Chains* bodies, std::size_t count, std::size_t blocks) {
  (count == 1 ? encrypt_bodies<Rows, 1> : encrypt_bodies<Rows, Rows::most_bodies>)(bodies, blocks);
}

template <typename Rows>
consteval OnePass one_pass_for() {
  return {.cc_encrypt = cc_encrypt_hashing<Rows>,
          .cbc_decrypt = cbc_decrypt_hashing<typename Rows::V>,
          .ctr_xor = ctr_xor_hashing<typename Rows::V>};
}

}  // namespace
}  // namespace counterchain::aes
