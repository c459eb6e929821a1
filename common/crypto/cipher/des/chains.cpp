#include "common/crypto/cipher/des/chains.hpp"

#include <deque>

#include "common/crypto/cipher/traces.hpp"

namespace counterchain::des_family {
namespace {

// Chains are copied through this many rows at a time. Then it does not matter that they may be a
// multiple of the page size apart, where they would evict each other from the cache.
constexpr std::size_t staged_rows = 64;

// The first row is for the states.
void encrypt_staged(ChainEngine& engine, std::span<Span> chains, std::span<Row> rows) {
  const std::size_t blocks = rows.size() - 1;
  for (std::size_t lane = 0; lane < chains.size(); ++lane) {
    const std::uint8_t* in = chains[lane].in.data();
    rows[0][lane] = load_le64(chains[lane].state.data());
    for (std::size_t block = 0; block < blocks; ++block) {
      rows[1 + block][lane] = load_le64(in + block * block_bytes);
    }
  }
  engine.encrypt(rows, chains.size());
  for (std::size_t lane = 0; lane < chains.size(); ++lane) {
    Span& chain = chains[lane];
    std::uint8_t* out = chain.out.data();
    for (std::size_t block = 0; block < blocks; ++block) {
      store_le64(rows[1 + block][lane], out + block * block_bytes);
    }
    store_le64(rows[blocks][lane], chain.state.data());
    chain.in = chain.in.subspan(blocks * block_bytes);
    chain.out = chain.out.subspan(blocks * block_bytes);
  }
}

}  // namespace

ChainEngine& KeyedLanes::engine_for(std::size_t chains) {
  const bool fills_lanes = chains >= engines_.fewest_in_lanes;
  std::unique_ptr<ChainEngine>& engine = fills_lanes ? lanes_ : tables_;
  if (!engine) {
    engine = (fills_lanes ? engines_.lanes : chains_by_table)(schedules_);
  }
  return *engine;
}

void KeyedLanes::advance(std::span<Span> chains) {
  std::size_t left = chains.front().in.size() / block_bytes;
  for (const Span& chain : chains) {
    left = std::min(left, chain.in.size() / block_bytes);
  }
  ChainEngine& engine = engine_for(chains.size());
  alignas(64) std::array<Row, 1 + staged_rows> rows;
  const std::size_t rows_used = 1 + std::min(left, staged_rows);
  // Idle lanes are read too.
  std::fill_n(rows.begin(), rows_used, Row{});
  while (left != 0) {
    const std::size_t blocks = std::min(left, staged_rows);
    encrypt_staged(engine, chains, std::span(rows).first(1 + blocks));
    left -= blocks;
  }
  wipe(rows.data(), rows_used * sizeof(Row));
  wipe_traces<2 * kibibyte>();
}

void encrypt_keyed_chains(const VectorEngines& engines, unsigned rounds,
                          std::span<const KeyedChain> chains) {
  in_lanes(chains, &KeyedChain::span, [&](std::span<KeyedChain> running) {
    std::deque<Schedule> schedules;
    std::vector<const Schedule*> in_order;
    std::vector<Span> spans;
    for (const KeyedChain& chain : running) {
      in_order.push_back(&schedules.emplace_back(schedule_keys(chain.key, rounds)));
      spans.push_back(chain.span);
    }
    KeyedLanes(engines, in_order).advance(spans);
    for (std::size_t lane = 0; lane < running.size(); ++lane) {
      running[lane].span = spans[lane];
    }
  });
  wipe_traces();
}

}  // namespace counterchain::des_family
