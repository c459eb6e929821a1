#include "common/crypto/cipher/aes/one_pass_chains.hpp"
#include "common/crypto/cipher/aes/zmm.hpp"

namespace counterchain::aes {
namespace {

// A vector holds a block of each of four chains, which are called a quad.
constexpr std::size_t quads = chain_width<Zmm>;
// Rows are read and written in pairs, which halves the loads and the stores.
constexpr std::size_t pair_size = 2 * block_size;

// The pair of rows that is being worked on, and the pair that is being read or written.
using Ring = __m512i[4][quads];

struct Memory {
  Ring plaintext;
  Ring made;
};

// Visits two blocks of each chain, a quad at a time, and then the next two. This takes one
// register, where sixteen addresses would each need a load.
template <typename Byte>
class Walk {
 public:
  Walk(Byte* first, std::size_t stride) : quad_(first), stride_(stride) {}

  void read(std::size_t quad, __m512i& first_row, __m512i& second_row) {
    const auto two_chains = [&](Byte* from) {
      return _mm512_maskz_inserti64x4(0xff, _mm512_castsi256_si512(Ymm::load(from)),
                                      Ymm::load(from + stride_), 1);
    };
    const __m512i low = two_chains(quad_);
    const __m512i high = two_chains(opaque(quad_ + 2 * stride_));
    first_row = _mm512_maskz_shuffle_i64x2(0xff, low, high, 0x88);
    second_row = _mm512_maskz_shuffle_i64x2(0xff, low, high, 0xdd);
    pass(quad);
  }

  void write(std::size_t quad, __m512i first_row, __m512i second_row) {
    const auto two_chains = [&](__m512i order, Byte* to) {
      const __m512i both = _mm512_permutex2var_epi64(first_row, order, second_row);
      Ymm::store(_mm512_maskz_extracti64x4_epi64(0xff, both, 0), to);
      Ymm::store(_mm512_maskz_extracti64x4_epi64(0xff, both, 1), to + stride_);
    };
    two_chains(_mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), quad_);
    two_chains(_mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), opaque(quad_ + 2 * stride_));
    pass(quad);
  }

 private:
  void pass(std::size_t quad) {
    quad_ = opaque(quad == quads - 1 ? quad_ - 12 * stride_ + pair_size : quad_ + 4 * stride_);
  }

  Byte* quad_;
  std::size_t stride_;
};

// The steps of one body. Among the rounds of a pair of rows, the next pair is read, and the pair
// before is hashed and written.
template <std::size_t rounds>
class Steps {
  using Keys = FixedKeys<Zmm, rounds>;

 public:
  Steps(const Chains& chains, std::size_t stride, const Keys& keys, Memory& memory)
      : in_(chains.at[0].in, stride), out_(chains.at[0].out - pair_size, stride) {
    Walk<const std::uint8_t> made(chains.at[0].out - pair_size, stride);
#pragma GCC unroll 4
    for (std::size_t quad = 0; quad < quads; ++quad) {
      made.read(quad, memory.made[2][quad], memory.made[3][quad]);
      in_.read(quad, memory.plaintext[0][quad], memory.plaintext[1][quad]);
      x_[quad] = memory.made[3][quad] ^ memory.plaintext[0][quad] ^ keys.key[0];
    }
  }

  void run_round(std::size_t round, const Keys& keys) {
    if (round + 1 < rounds) {
      aes::run_round<Zmm, Way::encrypt>(keys.key[round + 1], x_);
    }
  }

  // Does what is due after that round.
  void move_and_hash(std::size_t row, std::size_t round, Memory& memory,
                     const Powers<Zmm>& powers) {
    const std::size_t other_pair = (row + 2) % 4 / 2 * 2;
    // A round before the hash, so that the other work is spread finely.
    among_rounds<quads>([&](std::size_t i) {
      const std::size_t quad = row % 2 * 2 + i / 2;
      if (i % 2 == 0) {
        in_.read(quad, memory.plaintext[other_pair][quad], memory.plaintext[other_pair + 1][quad]);
      } else {
        out_.write(quad, memory.made[other_pair][quad], memory.made[other_pair + 1][quad]);
      }
    })((round + 1) % most_middle_rounds);
    among_rounds<quads>([&](std::size_t quad) {
      hash_in_row(memory.made[(row + 2) % 4][quad], row * quads + quad, sum_, powers, products_);
    })(round);
  }

  template <std::size_t bodies>
  void finish(std::size_t row, const Keys& keys, Memory& memory) {
    for (std::size_t quad = 0; quad < quads; ++quad) {
      const __m512i next = memory.plaintext[(row + 1) % 4][quad];
      __m512i& made = memory.made[row % 4][quad];
      // The same choice as turn_over() makes.
      if constexpr (bodies * quads < full_width) {
        x_[quad] = Zmm::encrypt_last_round(x_[quad], next ^ (keys.key[0] ^ keys.key[rounds]));
        made = x_[quad] ^ next ^ keys.key[0];
      } else {
        made = Zmm::encrypt_last_round(x_[quad], keys.key[rounds]);
        x_[quad] = made ^ next ^ keys.key[0];
      }
    }
    if (row == batch_rows - 1) {
      sum_ = products_.sum();
      products_ = {};
    }
  }

  __m128i leave(const Chains& chains, const Memory& memory) {
#pragma GCC unroll 4
    for (std::size_t quad = 0; quad < quads; ++quad) {
      out_.write(quad, memory.made[2][quad], memory.made[3][quad]);
      const Cursor* const at = &chains.at[4 * quad];
      std::uint8_t* const states[] = {at[0].state, at[1].state, at[2].state, at[3].state};
      Zmm::scatter(memory.made[3][quad], states, 0);
    }
    return sum_;
  }

 private:
  Walk<const std::uint8_t> in_;
  Walk<std::uint8_t> out_;
  __m512i x_[quads]{};
  Products<Zmm> products_;
  __m128i sum_{};
};

// One body's four vectors wait on each round. A second body takes its rounds in between.
struct ZmmRows {
  using V = Zmm;
  static constexpr std::size_t most_bodies = 2;
  static constexpr std::size_t lag = 2;
  static constexpr std::size_t ahead = 2;
  static constexpr std::size_t spacing = 2;

  template <std::size_t rounds, std::size_t count>
  [[gnu::flatten, gnu::noinline]] static void run(const Chains (&bodies)[count], std::size_t steps,
                                                  const Powers<Zmm>* powers, __m128i* sums) {
    const std::size_t stride = bodies[0].at[1].in - bodies[0].at[0].in;
    FixedKeys<Zmm, rounds> wide_keys[count];
    for (std::size_t n = 0; n < count; ++n) {
      wide_keys[n] = widened<Zmm, rounds>(*bodies[n].keys);
    }
    Memory memory[count];
    Steps<rounds> first(bodies[0], stride, wide_keys[0], memory[0]);
    Steps<rounds> last(bodies[count - 1], stride, wide_keys[count - 1], memory[count - 1]);
    const auto for_each = [&](auto work) {
      work(first, 0);
      if constexpr (count == 2) {
        work(last, 1);
      }
    };
    for (; steps > 0; steps -= batch_rows) {
#pragma GCC unroll 4
      for (std::size_t row = 0; row < batch_rows; ++row) {
        asm volatile("" : "+m"(memory));
        const auto* const keys = count == 1 ? wide_keys : opaque(&wide_keys[0]);
#pragma GCC unroll 13
        for (std::size_t round = 0; round < most_middle_rounds; ++round) {
          for_each([&](auto& body, int n) {
            body.run_round(round, keys[n]);
            // The second body's other work falls in the first one's gaps. Nothing is due after
            // rounds 0 and 1, so this keeps its order.
            body.move_and_hash(row, (round + 2 * n) % most_middle_rounds, memory[n], powers[n]);
          });
        }
        for_each([&](auto& body, int n) { body.template finish<count>(row, keys[n], memory[n]); });
      }
    }
    for_each([&](auto& body, int n) { sums[n] = body.leave(bodies[n], memory[n]); });
  }
};

constexpr OnePass one_pass = one_pass_for<ZmmRows>();

}  // namespace

constinit const Routines vaes512_routines = routines_for<Zmm>(&one_pass);

}  // namespace counterchain::aes
