#pragma once

#include <immintrin.h>

#include "common/crypto/cipher/aes/routines.hpp"

// The loops that all instruction sets share. `V` names a vector of `V::blocks` blocks and its
// operations. Each `V` is in an unnamed namespace, which keeps a file's copies of these
// templates to itself. Some insist on being inlined, since clang flattens only one level.
namespace counterchain::aes {

// Enough independent vectors to keep two AES units with a latency of four cycles busy.
inline constexpr std::size_t full_width = 8;
// Independent blocks can have more, so that the units also stay busy between batches.
inline constexpr std::size_t batch_width = 12;

// V's operations on a single block, for the end of a run.
template <typename V>
struct OneBlock : V {
  using Vector = V::Vector;
  static constexpr std::size_t blocks = 1;

  static Vector load(const std::uint8_t* from) { return V::broadcast(from); }
  static void store(Vector value, std::uint8_t* to) { V::store_first(value, to); }
  static Vector gather(const std::uint8_t* const* from, std::size_t offset) {
    return V::broadcast(from[0] + offset);
  }
  static Vector first_then(Vector first, const std::uint8_t* /*rest*/) { return first; }
};

// Keeps the compiler from moving the instruction that made `vector` past others so marked. The
// vectors stall less when they take their turns in order.
template <typename V>
V::Vector in_order(typename V::Vector vector) {
  asm volatile("" : "+v"(vector));
  return vector;
}

template <typename V, Way way, std::size_t width>
[[gnu::always_inline]] inline void run_round(typename V::Vector key,
                                             typename V::Vector (&x)[width]) {
  for (std::size_t i = 0; i < width; ++i) {
    x[i] = in_order<V>(way == Way::encrypt ? V::encrypt_round(x[i], key)
                                           : V::decrypt_round(x[i], key));
  }
}

template <typename V>
V::Vector round_key(const RoundKeys& keys, std::size_t round) {
  return V::broadcast(keys.key[round]);
}

// RoundKeys at a vector's width, whose number the compiler knows. Every instruction in a hashing
// loop costs, branches too.
template <typename V, std::size_t count>
struct FixedKeys {
  static constexpr std::size_t rounds = count;
  V::Vector key[count + 1];
};

template <typename V, std::size_t count>
V::Vector round_key(const FixedKeys<V, count>& keys, std::size_t round) {
  return keys.key[round];
}

inline constexpr std::size_t most_middle_rounds = max_rounds - 1;

// Those of a standard key's size, for which the loops are unrolled with few branches.
template <typename V>
bool has_usual_rounds(const auto& keys) {
  return keys.rounds >= 10 && keys.rounds % 2 == 0;
}

// What the caller knows of that.
enum class Rounds { unknown, usual, unusual };

// All rounds between the first key's addition and the last round. Other work is spread among
// them by a call to `meanwhile(i)` for each i below most_middle_rounds, whatever the key's size.
template <typename V, Way way, Rounds rounds = Rounds::unknown, std::size_t width>
[[gnu::always_inline]] inline void middle_rounds(const auto& keys, typename V::Vector (&x)[width],
                                                 auto meanwhile) {
  if (rounds == Rounds::unknown ? !has_usual_rounds<V>(keys) : rounds == Rounds::unusual) {
#pragma GCC unroll 1
    for (std::size_t round = 1; round < keys.rounds; ++round) {
      run_round<V, way>(round_key<V>(keys, round), x);
    }
#pragma GCC unroll 13
    for (std::size_t i = 0; i < most_middle_rounds; ++i) {
      meanwhile(i);
    }
    return;
  }
#pragma GCC unroll 13
  for (std::size_t round = 1; round <= most_middle_rounds; ++round) {
    // Longer keys add rounds in pairs.
    if (round < 10 || round / 2 * 2 < keys.rounds) {
      run_round<V, way>(round_key<V>(keys, round), x);
    }
    meanwhile(round - 1);
  }
}

template <typename V, Way way, std::size_t width>
[[gnu::always_inline]] inline void middle_rounds(const RoundKeys& keys,
                                                 typename V::Vector (&x)[width]) {
  middle_rounds<V, way>(keys, x, [](std::size_t) {});
}

// out[i] = cipher(input(i)) ^ mask(i) for `width` vectors. All reads precede the first write.
template <typename V, Way way, std::size_t width>
[[gnu::always_inline]] inline void masked_batch(const auto& keys, auto input, auto mask,
                                                std::uint8_t* out, auto... meanwhile) {
  typename V::Vector x[width];
  const auto first_key = round_key<V>(keys, 0);
  for (std::size_t i = 0; i < width; ++i) {
    x[i] = in_order<V>(input(i) ^ first_key);
  }
  middle_rounds<V, way>(keys, x, meanwhile...);
  const auto last_key = round_key<V>(keys, keys.rounds);
  for (std::size_t i = 0; i < width; ++i) {
    const auto key = last_key ^ mask(i);
    x[i] = in_order<V>(way == Way::encrypt ? V::encrypt_last_round(x[i], key)
                                           : V::decrypt_last_round(x[i], key));
  }
  for (std::size_t i = 0; i < width; ++i) {
    V::store(x[i], out + i * V::blocks * block_size);
  }
}

// Calls batch<V, width>(in, out) over whole batches, then over single vectors, then single blocks.
template <typename V, std::size_t width = batch_width>
void in_batches(Cursor at, std::size_t blocks, auto batch) {
  const auto run = [&]<typename W, std::size_t vectors>() {
    for (constexpr std::size_t step = vectors * W::blocks; blocks >= step; blocks -= step) {
      batch.template operator()<W, vectors>(at.in, at.out);
      at.in += step * block_size;
      at.out += step * block_size;
    }
  };
  run.template operator()<V, width>();
  if constexpr (V::blocks > 2) {
    run.template operator()<V, 1>();
  }
  run.template operator()<OneBlock<V>, 1>();
}

template <typename V>
auto vectors_at(const std::uint8_t* in) {
  return [in](std::size_t i) { return V::load(in + i * V::blocks * block_size); };
}

template <typename V, Way way>
[[gnu::flatten]] void ecb(const RoundKeys& keys, Cursor at, std::size_t blocks) {
  in_batches<V>(at, blocks,
                [&]<typename W, std::size_t width>(const std::uint8_t* in, std::uint8_t* out) {
                  const auto nothing = [](std::size_t) { return typename W::Vector{}; };
                  masked_batch<W, way, width>(keys, vectors_at<W>(in), nothing, out);
                });
}

// The same a block earlier, where the first block is `before`.
template <typename V>
auto vectors_before(const std::uint8_t* in, typename V::Vector before) {
  return [in, before](std::size_t i) {
    return i == 0 ? V::first_then(before, in) : V::load(in + (i * V::blocks - 1) * block_size);
  };
}

enum class Chaining { cbc, cfb };

// Both modes combine a block of ciphertext with the one before it, and differ in which of the two
// goes through the cipher.
template <typename V, Chaining chaining>
[[gnu::flatten]] void unchain(const RoundKeys& keys, Cursor at, std::size_t blocks) {
  auto state = V::broadcast(at.state);
  in_batches<V>(at, blocks,
                [&]<typename W, std::size_t width>(const std::uint8_t* in, std::uint8_t* out) {
                  const auto previous = vectors_before<W>(in, state);
                  state = V::broadcast(in + (width * W::blocks - 1) * block_size);
                  if constexpr (chaining == Chaining::cbc) {
                    masked_batch<W, Way::decrypt, width>(keys, vectors_at<W>(in), previous, out);
                  } else {
                    masked_batch<W, Way::encrypt, width>(keys, previous, vectors_at<W>(in), out);
                  }
                });
  V::store_first(state, at.state);
}

template <typename V>
V::Vector reversed(typename V::Vector x) {
  return V::shuffle(x, V::repeat(_mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f)));
}

// Consecutive counter blocks, whose low 64 bits wrap without a carry.
template <typename V>
class Counters {
 public:
  explicit Counters(const std::uint8_t* first)
      : next_(V::add_64(reversed<V>(V::broadcast(first)), V::block_numbers())) {}

  // Only so many of the vector's blocks are used up.
  V::Vector take(long long blocks) {
    const auto taken = reversed<V>(next_);
    next_ = V::add_64(next_, V::repeat(_mm_set_epi64x(0, blocks)));
    return taken;
  }
  void store_next(std::uint8_t* to) const { V::store_first(reversed<V>(next_), to); }

 private:
  V::Vector next_;
};

template <typename V>
[[gnu::flatten]] void ctr_xor(const RoundKeys& keys, Cursor at, std::size_t blocks) {
  Counters<V> counters(at.state);
  in_batches<V>(at, blocks,
                [&]<typename W, std::size_t width>(const std::uint8_t* in, std::uint8_t* out) {
                  const auto next = [&](std::size_t) { return counters.take(W::blocks); };
                  masked_batch<W, Way::encrypt, width>(keys, next, vectors_at<W>(in), out);
                });
  counters.store_next(at.state);
}

template <typename V, Way way>
[[gnu::flatten]] void masked(const RoundKeys& keys, Cursor at, const std::uint8_t* masks,
                             std::size_t blocks) {
  constexpr bool encrypts = way == Way::encrypt;
  const auto offset = V::broadcast(at.state);
  // A single block fills a whole vector, so those have a sum of their own.
  typename V::Vector sum_of_batches{};
  auto sum = V::broadcast(at.state + block_size);
  // This width divides OCB's groups.
  in_batches<V, full_width>(
      at, blocks, [&]<typename W, std::size_t width>(const std::uint8_t* in, std::uint8_t* out) {
        const auto mask = [&](std::size_t i) { return vectors_at<W>(masks)(i) ^ offset; };
        const auto input = [&](std::size_t i) { return vectors_at<W>(in)(i) ^ mask(i); };
        const auto add_up = [&](const std::uint8_t* plaintext, std::size_t i) {
          (W::blocks < V::blocks ? sum : sum_of_batches) ^= vectors_at<W>(plaintext)(i);
        };
        masked_batch<W, way, width>(keys, input, mask, out, [&](std::size_t i) {
          if (encrypts && i < width) {
            add_up(in, i);
          }
        });
        for (std::size_t i = 0; !encrypts && i < width; ++i) {
          add_up(out, i);
        }
        masks += width * W::blocks * block_size;
      });
  std::uint8_t parts[V::blocks * block_size];
  V::store(sum_of_batches, parts);
  for (std::size_t i = 0; i < V::blocks; ++i) {
    sum ^= V::broadcast(parts + i * block_size);
  }
  V::store_first(sum, at.state + block_size);
}

// Finishes the blocks in `x`, hands them to `emit`, and starts those in `next`, which have the
// first key added already.
template <typename V, std::size_t width>
void turn_over(typename V::Vector last_key, typename V::Vector (&x)[width],
               const typename V::Vector (&next)[width], auto emit) {
  if constexpr (width < full_width) {
    // The chains wait on each instruction, so the last round's key carries the next block in.
    for (std::size_t i = 0; i < width; ++i) {
      x[i] = V::encrypt_last_round(x[i], next[i] ^ last_key);
      emit(i, x[i] ^ next[i]);
    }
  } else {
    // The AES units are full, so the fewest instructions win.
    for (std::size_t i = 0; i < width; ++i) {
      x[i] = in_order<V>(V::encrypt_last_round(x[i], last_key));
    }
    for (std::size_t i = 0; i < width; ++i) {
      emit(i, x[i]);
      x[i] = in_order<V>(x[i] ^ next[i]);
    }
  }
}

template <typename V, std::size_t width, Rounds rounds>
[[gnu::flatten]] void cbc_encrypt_lanes(const RoundKeys& keys, const Cursor* chains,
                                        std::size_t count, std::size_t blocks) {
  constexpr std::size_t lanes = width * V::blocks;
  const std::uint8_t* in[lanes];
  std::uint8_t* out[lanes];
  std::uint8_t* state[lanes];
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    // Spare lanes repeat the first chain. That works in place too, since every lane reads a block
    // a step before any writes it.
    const Cursor& chain = chains[lane < count ? lane : 0];
    in[lane] = chain.in;
    out[lane] = chain.out;
    state[lane] = chain.state;
  }

  const auto first_key = V::broadcast(keys.key[0]);
  const auto last_key = V::broadcast(keys.key[keys.rounds]);
  const auto whitened = [&](std::size_t i, std::size_t at) {
    return V::gather(in + i * V::blocks, at) ^ first_key;
  };
  typename V::Vector x[width];
  for (std::size_t i = 0; i < width; ++i) {
    x[i] = whitened(i, 0) ^ V::gather(state + i * V::blocks, 0);
  }
  typename V::Vector next[width];
  const std::size_t last = (blocks - 1) * block_size;
  for (std::size_t at = 0; at < last; at += block_size) {
    middle_rounds<V, Way::encrypt, rounds>(keys, x, [&](std::size_t i) {
      if (i < width) {
        next[i] = whitened(i, at + block_size);
        if constexpr (width == full_width) {
          // There are too few registers for these.
          asm volatile("" : "+m"(next[i]));
        }
      }
    });
    turn_over<V>(last_key, x, next,
                 [&](std::size_t i, V::Vector done) { V::scatter(done, out + i * V::blocks, at); });
  }
  middle_rounds<V, Way::encrypt>(keys, x);
  for (std::size_t i = 0; i < width; ++i) {
    x[i] = V::encrypt_last_round(x[i], last_key);
    V::scatter(x[i], out + i * V::blocks, last);
    V::scatter(x[i], state + i * V::blocks, 0);
  }
}

template <typename V>
inline constexpr std::size_t chain_width = V::blocks == 1 ? full_width : max_lanes / V::blocks;

// Runs the narrowest loop that holds the chains.
template <typename V, std::size_t width = chain_width<V>>
void cbc_encrypt(const RoundKeys& keys, const Cursor* chains, std::size_t count,
                 std::size_t blocks) {
  if constexpr (width > 1) {
    if (count <= width / 2 * V::blocks) {
      cbc_encrypt<V, width / 2>(keys, chains, count, blocks);
      return;
    }
  }
  // Deciding that in each step would cost a tenth.
  (has_usual_rounds<V>(keys)
       ? cbc_encrypt_lanes<V, width, Rounds::usual>
       : cbc_encrypt_lanes<V, width, Rounds::unusual>)(keys, chains, count, blocks);
}

// Round key `number` of AES-256, from the two before it. With one word in all four columns,
// ShiftRows changes nothing, so a last round is SubWord plus a constant.
template <typename V>
V::Vector next_round_key(std::size_t number, typename V::Vector older, typename V::Vector newer) {
  const bool rotates = number % 2 == 0;
  const auto last_word = V::repeat(_mm_set1_epi32(rotates ? 0x0c0f0e0d : 0x0f0e0d0c));
  const auto constant = V::repeat(_mm_set1_epi32(rotates ? 1 << (number / 2 - 1) : 0));
  older ^= V::template shift_bytes_up<4>(older);
  older ^= V::template shift_bytes_up<8>(older);
  return older ^ V::encrypt_last_round(V::shuffle(newer, last_word), constant);
}

template <typename V, std::size_t width>
void expand_block_keys(const std::uint8_t* keys, auto& schedule) {
  for (std::size_t i = 0; i < width; ++i) {
    const std::uint8_t* key[V::blocks];
    for (std::size_t block = 0; block < V::blocks; ++block) {
      key[block] = keys + (i * V::blocks + block) * 2 * block_size;
    }
    schedule[0][i] = V::gather(key, 0);
    schedule[1][i] = V::gather(key, block_size);
  }
#pragma GCC unroll 13
  for (std::size_t number = 2; number <= max_rounds; ++number) {
    for (std::size_t i = 0; i < width; ++i) {
      schedule[number][i] =
          next_round_key<V>(number, schedule[number - 2][i], schedule[number - 1][i]);
    }
  }
}

template <typename V, Way way>
[[gnu::flatten]] void with_block_keys(const std::uint8_t* keys, std::size_t rounds, Cursor at,
                                      std::size_t blocks) {
  constexpr bool decrypting = way == Way::decrypt;
  // The key schedules need the other registers.
  constexpr std::size_t widest = full_width / 2;
  typename V::Vector schedule[max_rounds + 1][widest];
  in_batches<V, widest>(
      at, blocks, [&]<typename W, std::size_t width>(const std::uint8_t* in, std::uint8_t* out) {
        expand_block_keys<W, width>(keys, schedule);
        keys += width * W::blocks * 2 * block_size;
        typename V::Vector x[width];
        for (std::size_t i = 0; i < width; ++i) {
          x[i] = vectors_at<W>(in)(i) ^ schedule[decrypting ? rounds : 0][i];
        }
        for (std::size_t round = 1; round < rounds; ++round) {
          for (std::size_t i = 0; i < width; ++i) {
            x[i] = decrypting
                       ? V::decrypt_round(x[i], V::unmix_columns(schedule[rounds - round][i]))
                       : V::encrypt_round(x[i], schedule[round][i]);
          }
        }
        for (std::size_t i = 0; i < width; ++i) {
          W::store(decrypting ? V::decrypt_last_round(x[i], schedule[0][i])
                              : V::encrypt_last_round(x[i], schedule[rounds][i]),
                   out + i * W::blocks * block_size);
        }
      });
}

template <typename V>
consteval Routines routines_for(const OnePass* one_pass = nullptr) {
  return {.lanes = chain_width<V> * V::blocks,
          .cbc_encrypt = cbc_encrypt<V>,
          .ecb_encrypt = ecb<V, Way::encrypt>,
          .ecb_decrypt = ecb<V, Way::decrypt>,
          .cbc_decrypt = unchain<V, Chaining::cbc>,
          .cfb_decrypt = unchain<V, Chaining::cfb>,
          .ctr_xor = ctr_xor<V>,
          .masked_encrypt = masked<V, Way::encrypt>,
          .masked_decrypt = masked<V, Way::decrypt>,
          .encrypt_with_block_keys = with_block_keys<V, Way::encrypt>,
          .decrypt_with_block_keys = with_block_keys<V, Way::decrypt>,
          .one_pass = one_pass};
}

}  // namespace counterchain::aes
