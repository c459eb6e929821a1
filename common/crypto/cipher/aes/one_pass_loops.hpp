#pragma once

#include "common/crypto/cipher/aes/loops.hpp"
#include "common/crypto/cipher/aes/polyval.hpp"

// The loops of OnePass whose blocks are independent. A step takes some vectors through the cipher
// and, among the rounds, as many through the hash.
namespace counterchain::aes {
// Each file keeps its own copies, since the files are compiled for different instructions.
namespace {

using polyval::add_blocks;
using polyval::batch_blocks;
using polyval::batch_vectors;
using polyval::load_key;
using polyval::load_reversed;
using polyval::multiply;
using polyval::Powers;
using polyval::Products;
using polyval::store_reversed;

// Calls loop<rounds>().
void with_fixed(std::size_t rounds, auto loop) {
  if (rounds == 10) {
    loop.template operator()<10>();
  } else if (rounds == 12) {
    loop.template operator()<12>();
  } else {
    loop.template operator()<14>();
  }
}

template <typename V, std::size_t rounds>
FixedKeys<V, rounds> widened(const RoundKeys& keys) {
  FixedKeys<V, rounds> wide;
  for (std::size_t round = 0; round <= rounds; ++round) {
    wide.key[round] = round_key<V>(keys, round);
  }
  return wide;
}

// Spreads the calls of `work` for each of so many vectors evenly over the rounds.
template <std::size_t width>
auto among_rounds(auto work) {
  return [work](std::size_t round) {
    const std::size_t i = round * width / most_middle_rounds;
    if (i != (round + 1) * width / most_middle_rounds) {
      work(i);
    }
  };
}

// Hides where a value came from, so that the compiler keeps nothing else that follows from it.
// Round keys that it kept in registers would push the blocks out.
template <typename Value>
Value opaque(Value value) {
  asm volatile("" : "+r"(value));
  return value;
}

inline void skip(Cursor& at, std::size_t blocks) {
  at.in += blocks * block_size;
  at.out += blocks * block_size;
}

// Runs whole batches of independent blocks, and hashes as many from `hashed` on. A call to
// step(at, meanwhile) takes `full_width` vectors through the cipher.
template <typename V>
[[gnu::always_inline]] inline __m128i run_batches(Cursor at, const std::uint8_t* hashed,
                                                  std::size_t batches, const Powers<V>& powers,
                                                  __m128i hash, auto step) {
  for (; batches > 0; --batches) {
    Products<V> products;
#pragma GCC unroll 4
    for (std::size_t done = 0; done < batch_vectors; done += full_width) {
      step(at, among_rounds<full_width>([&, from = opaque(hashed)](std::size_t i) {
             auto blocks = load_reversed<V>(from + i * V::blocks * block_size);
             if (done + i == 0) {
               blocks ^= V::only_first(hash);
             }
             products.add(blocks, powers, done + i);
           }));
      skip(at, full_width * V::blocks);
      hashed += full_width * V::blocks * block_size;
    }
    hash = products.sum();
  }
  return hash;
}

template <std::size_t rounds>
void add_next_block(Mac& mac) {
  const auto& keys = mac.keys->key;
  __m128i x = Xmm::load(mac.state) ^ Xmm::load(mac.in) ^ Xmm::load(keys[0]);
#pragma GCC unroll 13
  for (std::size_t round = 1; round < rounds; ++round) {
    x = Xmm::encrypt_round(x, Xmm::load(keys[round]));
  }
  Xmm::store(Xmm::encrypt_last_round(x, Xmm::load(keys[rounds])), mac.state);
  mac.in += block_size;
  --mac.blocks;
}

template <typename V, std::size_t rounds>
[[gnu::flatten, gnu::noinline]] __m128i unchain_batches(const RoundKeys& round_keys, Cursor start,
                                                        std::size_t batches,
                                                        const Powers<V>& powers, __m128i hash,
                                                        Mac mac) {
  static_assert(OnePass::fewest_blocks - batch_blocks<V> >= max_lanes * full_width * V::blocks,
                "each of the MAC's blocks needs a step");
  const auto keys = widened<V, rounds>(round_keys);
  auto state = V::broadcast(start.state);
  hash = run_batches(start, start.in, batches, powers, hash, [&](Cursor at, auto meanwhile) {
    if (mac.blocks != 0) [[unlikely]] {
      add_next_block<rounds>(mac);
    }
    const auto previous = vectors_before<V>(at.in, state);
    state = V::broadcast(at.in + (full_width * V::blocks - 1) * block_size);
    masked_batch<V, Way::decrypt, full_width>(*opaque(&keys), vectors_at<V>(at.in), previous,
                                              at.out, meanwhile);
  });
  V::store_first(state, start.state);
  return hash;
}

template <typename V>
void cbc_decrypt_hashing(const RoundKeys& keys, Cursor at, std::size_t blocks, Ghash hash,
                         Mac mac) {
  Powers<V> powers;
  powers.raise(load_key(hash.key));
  __m128i sum = load_reversed(hash.value);
  with_fixed(keys.rounds, [&]<std::size_t rounds> {
    sum = unchain_batches<V, rounds>(keys, at, blocks / batch_blocks<V>, powers, sum, mac);
  });
  const std::size_t rest = blocks % batch_blocks<V>;
  skip(at, blocks - rest);
  store_reversed(add_blocks(powers, at.in, rest, sum), hash.value);
  unchain<V, Chaining::cbc>(keys, at, rest);
}

template <typename V, std::size_t rounds>
[[gnu::flatten, gnu::noinline]] __m128i count_batches(const RoundKeys& round_keys, Cursor start,
                                                      const std::uint8_t* hashed,
                                                      std::size_t batches, const Powers<V>& powers,
                                                      __m128i hash) {
  const auto keys = widened<V, rounds>(round_keys);
  Counters<V> counters(start.state);
  hash = run_batches(start, hashed, batches, powers, hash, [&](Cursor at, auto meanwhile) {
    const auto next = [&](std::size_t) { return counters.take(V::blocks); };
    masked_batch<V, Way::encrypt, full_width>(*opaque(&keys), next, vectors_at<V>(at.in), at.out,
                                              meanwhile);
  });
  counters.store_next(start.state);
  return hash;
}

template <typename V>
void ctr_xor_hashing(const RoundKeys& keys, Cursor at, std::size_t blocks, Ghash hash, Way way) {
  Powers<V> powers;
  powers.raise(load_key(hash.key));
  __m128i sum = load_reversed(hash.value);
  // Ciphertext that is still to be made is hashed some way behind.
  const std::size_t lead = way == Way::encrypt ? batch_blocks<V> : 0;
  const std::uint8_t* const ciphertext = way == Way::encrypt ? at.out : at.in;
  ctr_xor<V>(keys, at, lead);
  skip(at, lead);
  const std::size_t batches = (blocks - lead) / batch_blocks<V>;
  with_fixed(keys.rounds, [&]<std::size_t rounds> {
    sum = count_batches<V, rounds>(keys, at, ciphertext, batches, powers, sum);
  });
  const std::size_t hashed = batches * batch_blocks<V>;
  skip(at, hashed);
  if (way == Way::encrypt) {
    ctr_xor<V>(keys, at, blocks - lead - hashed);
  }
  store_reversed(add_blocks(powers, ciphertext + hashed * block_size, blocks - hashed, sum),
                 hash.value);
  if (way == Way::decrypt) {
    ctr_xor<V>(keys, at, blocks - hashed);
  }
}

}  // namespace
}  // namespace counterchain::aes
