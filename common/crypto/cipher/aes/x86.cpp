#include "common/crypto/cipher/aes/x86.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "common/base/cpu.hpp"
#include "common/base/error.hpp"
#include "common/crypto/cipher/traces.hpp"

namespace counterchain::aes {
namespace {

Cursor start_of(const Span& span) { return {span.in.data(), span.out.data(), span.state.data()}; }

// Runs a last part of a block as a whole one.
void run(Loop loop, const RoundKeys& keys, const Span& span) {
  const std::size_t tail = span.in.size() % block_size;
  loop(keys, start_of(span), span.in.size() / block_size);
  if (tail != 0) {
    std::array<std::uint8_t, block_size> block{};
    copy_bytes(span.in.last(tail), block);
    loop(keys, start_of({block, block, span.state}), 1);
    copy_bytes(ByteView(block).first(tail), span.out.last(tail));
  }
  wipe_traces();
}

constexpr std::size_t cache_line = 64;
constexpr std::size_t cache_sets = 64;

// The steps during which a chain is in a lane. A step is one block of every such chain.
struct Stay {
  std::size_t begin = 0;
  std::size_t end = 0;
};

using Timetable = std::array<Stay, max_lanes>;

// Chains about a multiple of 4 KiB apart would evict each other from the first-level cache all the
// way, so each waits until it has a cache set to itself, unless it is too short to repay the wait.
Timetable stagger(std::span<const Span> chains) {
  Timetable stays;
  std::uint64_t taken_sets = 0;
  for (std::size_t i = 0; i < chains.size(); ++i) {
    const std::size_t blocks = chains[i].in.size() / block_size;
    const auto address = reinterpret_cast<std::uintptr_t>(chains[i].in.data());
    std::size_t set = address / cache_line % cache_sets;
    std::size_t wait = address % cache_line / block_size;
    while ((taken_sets >> set & 1) != 0) {
      set = (set + cache_sets - 1) % cache_sets;
      wait += cache_line / block_size;
    }
    taken_sets |= std::uint64_t{1} << set;
    if (wait > blocks / 8) {
      wait = 0;
    }
    stays[i] = {wait, wait + blocks};
  }
  return stays;
}

void encrypt_group(const Routines& routines, const RoundKeys& keys, std::span<const Span> chains) {
  constexpr std::size_t never = std::numeric_limits<std::size_t>::max();
  const Timetable stays = stagger(chains);
  for (std::size_t step = 0; step != never;) {
    std::array<Cursor, max_lanes> running;
    std::size_t count = 0;
    std::size_t next_change = never;
    for (std::size_t i = 0; i < chains.size(); ++i) {
      if (step < stays[i].begin) {
        next_change = std::min(next_change, stays[i].begin);
      } else if (step < stays[i].end) {
        next_change = std::min(next_change, stays[i].end);
        const std::size_t done = (step - stays[i].begin) * block_size;
        running[count++] = {&chains[i].in[done], &chains[i].out[done], chains[i].state.data()};
      }
    }
    if (count != 0) {
      routines.cbc_encrypt(keys, running.data(), count, next_change - step);
    }
    step = next_change;
  }
}

class X86Aes final : public ExpandedAes {
 public:
  using ExpandedAes::ExpandedAes;

  // These three keep their keys in registers, and are too often called for one block to wipe.
  void encrypt_blocks(ByteView in, MutableBytes out) override {
    routines().ecb_encrypt(encryption(), start_of({in, out}), in.size() / aes::block_size);
  }
  void decrypt_blocks(ByteView in, MutableBytes out) override {
    routines().ecb_decrypt(decryption(), start_of({in, out}), in.size() / aes::block_size);
  }
  void run_masked(Direction direction, const Span& span, ByteView masks) override {
    const std::size_t blocks = span.in.size() / aes::block_size;
    if (direction == Direction::encrypt) {
      routines().masked_encrypt(encryption(), start_of(span), masks.data(), blocks);
    } else {
      routines().masked_decrypt(decryption(), start_of(span), masks.data(), blocks);
    }
  }
  void cbc_encrypt(std::span<const Span> chains) override {
    for (std::size_t first = 0; first < chains.size(); first += routines().lanes) {
      encrypt_group(routines(), encryption(),
                    chains.subspan(first, std::min(routines().lanes, chains.size() - first)));
    }
    wipe_traces();
  }
  void cbc_decrypt(const Span& chain) override { run(routines().cbc_decrypt, decryption(), chain); }
  void cfb_encrypt(const Span& span) override { run(aes::cfb_encrypt, encryption(), span); }
  void cfb_decrypt(const Span& span) override { run(routines().cfb_decrypt, encryption(), span); }
  void ofb_xor(const Span& span) override { run(aes::ofb_xor, encryption(), span); }

  // The loop counts in the counter's low half, so a span is cut where that carries.
  void ctr_xor(const Span& span) override {
    const std::uint64_t blocks_to_carry = -load_be64(&span.state[8]);
    std::size_t done = 0;
    if (blocks_to_carry != 0 && blocks_to_carry <= span.in.size() / aes::block_size) {
      routines().ctr_xor(encryption(), start_of(span), blocks_to_carry);
      add_big_endian(span.state.first(8), 1);
      done = blocks_to_carry * aes::block_size;
    }
    run(routines().ctr_xor, encryption(),
        {span.in.subspan(done), span.out.subspan(done), span.state});
  }
};

KeyPerBlock key_per_block(const Routines& routines, std::size_t rounds) {
  return [&routines, rounds](Direction direction, ByteView keys, ByteView in, MutableBytes out) {
    const KeyPerBlockLoop loop = direction == Direction::encrypt ? routines.encrypt_with_block_keys
                                                                 : routines.decrypt_with_block_keys;
    loop(keys.data(), rounds, start_of({in, out}), in.size() / block_size);
    wipe_traces<8 * kibibyte>();
  };
}

}  // namespace

ExpandedAes::ExpandedAes(const Routines& routines, ByteView key, std::optional<unsigned> rounds)
    : BlockCipher(aes::block_size), routines_(routines) {
  if (key.size() != 16 && key.size() != 24 && key.size() != 32) {
    throw Error(Failure::usage, "an AES key must have 16, 24 or 32 bytes");
  }
  expand_key(key.data(), key.size(), rounds.value_or(key.size() / 4 + 6), encryption_, decryption_);
  wipe_traces<kibibyte>();
}

ExpandedAes::~ExpandedAes() {
  wipe(&encryption_, sizeof encryption_);
  wipe(&decryption_, sizeof decryption_);
  wipe_vector_registers();
}

// These and GHASH use intrinsics, because Highway 1.0.3 emits no 256-bit VAES. The `vbmi` kernels'
// byte permutes use intrinsics too. `auto` takes the first, and so 512 bits wherever the CPU has
// them. A faster loop may lower the CPU's clock, so `tests/bench/files.sh kernels` tests this order
// by timing whole commands.
std::vector<Kernel> x86_kernels(std::optional<unsigned> rounds) {
  const CpuFeatures& cpu = cpu_features();
  std::vector<Kernel> kernels;
  const auto add_if = [&](bool runs_here, std::string_view name, const Routines& routines) {
    if (runs_here && cpu.aes && cpu.ssse3) {
      kernels.push_back(
          {.name = name,
           .constant_time = true,
           .make = [&routines, rounds](
                       ByteView key) { return std::make_unique<X86Aes>(routines, key, rounds); },
           .key_per_block = key_per_block(routines, rounds.value_or(max_rounds)),
           .one_pass = routines.one_pass != nullptr && !rounds && cpu.pclmul && cpu.vpclmul});
    }
  };
  add_if(cpu.vaes && cpu.has_avx512(), "vaes512", vaes512_routines);
  // It comes second, since two segments of 1 MiB overflow the cache on Ice Lake and on Zen 5.
  if (!kernels.empty() && kernels.back().one_pass) {
    kernels.push_back(kernels.back());
    kernels.back().name = "vaes512x2";
    kernels.back().seals_pairs = true;
  }
  add_if(cpu.vaes && cpu.avx2, "vaes", vaes_routines);
  add_if(true, "aes-ni", aes_ni_routines);
  return kernels;
}

}  // namespace counterchain::aes
