#pragma once

#include "common/crypto/cipher/des/schedule.hpp"

// A vector kernel has three engines, and takes whichever suits the work:
//   bitsliced   hundreds of independent blocks at once, through Boolean circuits
//   lanes       16 CBC chains, through byte shuffles or VBMI's permutes
//   tables      a few blocks or chains, through lookups whose addresses depend on the key
namespace counterchain::des_family {

inline constexpr std::size_t chain_lanes = 16;

// One block of each CBC chain, as its bytes lie in memory.
using Row = std::array<std::uint64_t, chain_lanes>;

using TableKey = std::array<std::uint32_t, 2>;

// Each key bit as a word of all zeros or all ones.
using SlicedKey = std::array<std::uint32_t, round_key_bits>;

// An engine for CBC chains, with a key for each lane.
class ChainEngine {
 public:
  ChainEngine() = default;
  ChainEngine(const ChainEngine&) = delete;
  ChainEngine& operator=(const ChainEngine&) = delete;
  virtual ~ChainEngine() = default;

  // Takes the chaining values in the first row, and encrypts the other rows in place. Only the
  // first `chains` columns matter.
  virtual void encrypt(std::span<Row> rows, std::size_t chains) = 0;
};

// The last schedule also serves the lanes after its own.
using LaneSchedules = std::span<const Schedule* const>;
using MakeChainEngine = std::unique_ptr<ChainEngine> (*)(LaneSchedules);

// `Set` gives a round key to a lane and all later ones.
template <typename Key, void (*Set)(Key&, std::size_t lane, std::uint64_t round_key),
          void (*Run)(KeyOrder<Key>, std::span<Row>, std::size_t chains)>
std::unique_ptr<ChainEngine> make_chain_engine(LaneSchedules schedules) {
  struct Engine final : ChainEngine {
    explicit Engine(std::size_t rounds) : keys(rounds) {}
    void encrypt(std::span<Row> rows, std::size_t chains) override {
      Run(keys.in_order(Direction::encrypt), rows, chains);
    }

    RoundKeys<Key> keys;
  };
  auto engine = std::make_unique<Engine>(schedules.front()->all().size());
  for (std::size_t lane = 0; lane < schedules.size(); ++lane) {
    for (std::size_t round = 0; Key& key : engine->keys.all()) {
      Set(key, lane, schedules[lane]->all()[round++]);
    }
  }
  return engine;
}

// The engines that depend on the instruction set.
struct VectorEngines {
  std::size_t sliced_bytes;
  // Processes `sliced_bytes`. If there is a mask, the result is XORed with it; it may be `out`.
  void (*bitsliced)(KeyOrder<SlicedKey> keys, const std::uint8_t* in, const std::uint8_t* mask,
                    std::uint8_t* out);
  MakeChainEngine lanes;
  // Below this, tables beat lanes of which most are idle.
  std::size_t fewest_in_lanes;
};

// It needs AVX-512 with VBMI.
std::unique_ptr<ChainEngine> chains_by_permutes(LaneSchedules schedules);

// The engine that runs anywhere.
TableKey table_key(std::uint64_t round_key);
void blocks_by_table(KeyOrder<TableKey> keys, ByteView in, MutableBytes out);
std::unique_ptr<ChainEngine> chains_by_table(LaneSchedules schedules);

// These are for any of the three ciphers, which the key's length tells apart.
Kernel vector_kernel(const VectorEngines& engines, unsigned rounds);
std::vector<Kernel> vector_kernels(unsigned rounds);

}  // namespace counterchain::des_family
