#include <algorithm>
#include <array>
#include <limits>

#include "common/cipher/aes/x86.hpp"

namespace counterchain::aes {
namespace {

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

}  // namespace

void encrypt_in_lanes(const Routines& routines, const RoundKeys& keys,
                      std::span<const Span> chains) {
  for (std::size_t first = 0; first < chains.size(); first += routines.lanes) {
    encrypt_group(routines, keys,
                  chains.subspan(first, std::min(routines.lanes, chains.size() - first)));
  }
}

}  // namespace counterchain::aes
