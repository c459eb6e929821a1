#include "common/crypto/cipher/aes/one_pass_chains.hpp"
#include "common/crypto/cipher/aes/ymm.hpp"

namespace counterchain::aes {
namespace {

constexpr std::size_t width = chain_width<Ymm>;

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

// One body's eight vectors fill the AES units, and the registers.
struct YmmRows {
  using V = Ymm;
  static constexpr std::size_t most_bodies = 1;
  static constexpr std::size_t lag = 1;
  static constexpr std::size_t ahead = 0;
  static constexpr std::size_t spacing = 4;

  template <std::size_t rounds>
  [[gnu::flatten, gnu::noinline]] static void run(const Chains* body, std::size_t steps,
                                                  const Powers<Ymm>* powers, __m128i* sum) {
    const auto wide_keys = widened<Ymm, rounds>(*body->keys);
    const Cursor* const chains = body->at;
    Row<const std::uint8_t> in{{chains[0].in, chains[width].in}, {}};
    Row<std::uint8_t> out{{chains[0].out - block_size, chains[width].out - block_size}, {}};
#pragma GCC unroll 8
    for (std::size_t lane = 1; lane < width; ++lane) {
      in.offsets[lane] = out.offsets[lane] = opaque(chains[lane].in - chains[0].in);
    }
    alignas(64) std::uint8_t made[max_lanes][block_size];
    for (std::size_t lane = 0; lane < max_lanes; ++lane) {
      Xmm::store(Xmm::load(chains[lane].state), made[lane]);
    }
    asm volatile("" : "+m"(made));

    __m128i hash{};
    for (; steps > 0; steps -= batch_rows) {
      Products<Ymm> products;
#pragma GCC unroll 4
      for (std::size_t row = 0; row < batch_rows; ++row) {
        const auto& keys = *opaque(&wide_keys);
        __m256i x[width];
        for (std::size_t i = 0; i < width; ++i) {
          const std::uint8_t* const from[2] = {in[2 * i], in[2 * i + 1]};
          x[i] = Ymm::gather(from, 0) ^ keys.key[0] ^ Ymm::load(made[2 * i]);
        }
        const auto hash_and_store = [&](std::size_t i) {
          const __m256i two = Ymm::load(made[2 * i]);
          Ymm::store_first(two, out[2 * i]);
          // Through memory, since extracting it would take a turn from the rounds.
          Xmm::store(Xmm::load(made[2 * i + 1]), out[2 * i + 1]);
          hash_in_row(two, row * width + i, hash, *powers, products);
        };
        middle_rounds<Ymm, Way::encrypt>(keys, x, among_rounds<width>(hash_and_store));
        for (std::size_t i = 0; i < width; ++i) {
          Ymm::store(Ymm::encrypt_last_round(x[i], keys.key[rounds]), made[2 * i]);
        }
        asm volatile("" : "+m"(made));
        in.advance();
        out.advance();
      }
      hash = products.sum();
    }
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < max_lanes; ++lane) {
      Xmm::store(Xmm::load(made[lane]), out[lane]);
      Xmm::store(Xmm::load(made[lane]), chains[lane].state);
    }
    *sum = hash;
  }
};

constexpr OnePass one_pass = one_pass_for<YmmRows>();

}  // namespace

constinit const Routines vaes_routines = routines_for<Ymm>(&one_pass);

}  // namespace counterchain::aes
