#pragma once

#include "common/crypto/cipher/des/engines.hpp"

namespace counterchain::des_family {

// Encrypts CBC chains under those schedules, on whichever engine suits their number.
class KeyedLanes {
 public:
  // The schedules must outlive it.
  KeyedLanes(const VectorEngines& engines, std::vector<const Schedule*> schedules)
      : engines_(engines), schedules_(std::move(schedules)) {}

  // Runs a chain in each lane until the shortest has ended, and cuts what is done off their spans.
  void advance(std::span<Span> chains);

 private:
  ChainEngine& engine_for(std::size_t chains);

  VectorEngines engines_;
  std::vector<const Schedule*> schedules_;
  // Their keys are large, and a message seldom needs both.
  std::unique_ptr<ChainEngine> tables_;
  std::unique_ptr<ChainEngine> lanes_;
};

// Gives the chains to `advance`, which is as above, as lanes fall free. `span_of` finds their
// spans.
template <typename Chain>
void in_lanes(std::span<const Chain> chains, auto span_of, auto advance) {
  const auto has_ended = [&](Chain& chain) { return std::invoke(span_of, chain).in.empty(); };
  std::array<Chain, chain_lanes> lanes;
  for (std::size_t busy = 0;;) {
    for (; busy < chain_lanes && !chains.empty(); chains = chains.subspan(1)) {
      lanes[busy] = chains.front();
      busy += has_ended(lanes[busy]) ? 0 : 1;
    }
    if (busy == 0) {
      return;
    }
    const std::span running(lanes.data(), busy);
    advance(running);
    busy -= std::ranges::remove_if(running, has_ended).size();
  }
}

// As Kernel::cbc_with_keys.
void encrypt_keyed_chains(const VectorEngines& engines, unsigned rounds,
                          std::span<const KeyedChain> chains);

}  // namespace counterchain::des_family
