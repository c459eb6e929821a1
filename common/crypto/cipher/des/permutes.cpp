// Sixteen CBC chains through VBMI's byte permutes.
#include <immintrin.h>

#include <utility>

#include "common/crypto/cipher/des/engines.hpp"
#include "common/crypto/cipher/des/permute_layout.hpp"

// On each function and not on the file, so that no inline function of a header is compiled for it.
#define COUNTERCHAIN_VBMI gnu::target("avx512f,avx512bw,avx512vbmi")

namespace counterchain::des_family {
namespace {

using namespace permutes;

// GCC 12 warns of the unmasked forms' own undefined operands (bug 105593).
constexpr __mmask64 every_byte = ~0ULL;

struct PermuteKey {
  alignas(64) std::array<std::array<std::uint32_t, chain_lanes>, 2> sides;
};

// Two sides of sixteen chains, or two vectors of eight whole ones.
struct Pair {
  __m512i first;
  __m512i second;
};

[[COUNTERCHAIN_VBMI]] __m512i in_each_lane(std::uint64_t word) {
  return _mm512_set1_epi64(static_cast<long long>(word));
}

// A masked permute would take longer than this.
[[COUNTERCHAIN_VBMI]] __m512i either(__m512i where_clear, __m512i where_set, std::uint64_t mask) {
  constexpr int second_where_third = 0xd8;
  return _mm512_ternarylogic_epi64(where_clear, where_set, in_each_lane(mask), second_where_third);
}

[[COUNTERCHAIN_VBMI]] __m512i shifted(__m512i lanes, std::uint64_t starts) {
  return _mm512_maskz_multishift_epi64_epi8(every_byte, in_each_lane(starts), lanes);
}

// The chains wait on each instruction, so terms join in pairs before they join the sum.
template <Moves moves, std::size_t term = 0>
[[COUNTERCHAIN_VBMI]] __m512i add_moved(__m512i sum, __m512i lanes) {
  if constexpr (term == moves.terms) {
    return sum;
  } else {
    constexpr std::size_t last = term + 1 - (moves.terms - term) % 2;
    constexpr int first_plus_both_others = 0x78;
    __m512i moved = shifted(lanes, moves.starts[term]);
    if constexpr (last != term) {
      moved = either(moved, shifted(lanes, moves.starts[last]), moves.masks[last]);
    }
    const __m512i mask = in_each_lane(moves.masks[term] | moves.masks[last]);
    return add_moved<moves, last + 1>(
        _mm512_ternarylogic_epi64(sum, moved, mask, first_plus_both_others), lanes);
  }
}

[[COUNTERCHAIN_VBMI]] __m512i look_up(__m512i side, const Lookup& lookup) {
  return _mm512_maskz_permutexvar_epi8(every_byte, side, _mm512_load_si512(lookup.table.data()));
}

[[COUNTERCHAIN_VBMI]] Pair plus_key(const Pair& half, const PermuteKey& key) {
  return {half.first ^ _mm512_load_si512(key.sides[0].data()),
          half.second ^ _mm512_load_si512(key.sides[1].data())};
}

// Adds the round's function of a half that has its key already.
[[COUNTERCHAIN_VBMI]] Pair plus_function(const Pair& sum, const Pair& keyed) {
  const auto& [first, second] = keyed;
  const __m512i word =
      either(either(look_up(first, lookups[0]), look_up(first, lookups[1]), lookups[1].mask),
             either(look_up(second, lookups[2]), look_up(second, lookups[3]), lookups[3].mask),
             lookups[2].mask | lookups[3].mask);
  return {add_moved<from_outputs[0]>(sum.first, word),
          add_moved<from_outputs[1]>(sum.second, word)};
}

// Word i of the first result, and of the second, is that word of the pair which `order` names.
[[COUNTERCHAIN_VBMI]] Pair regrouped(const Pair& pair, __m512i order, int further_in_second) {
  return {
      _mm512_permutex2var_epi32(pair.first, order, pair.second),
      _mm512_permutex2var_epi32(
          pair.first, _mm512_add_epi32(order, _mm512_set1_epi32(further_in_second)), pair.second)};
}

template <Moves moves>
[[COUNTERCHAIN_VBMI]] void add_half(const Row& row, Pair& half) {
  const Pair whole{add_moved<moves>(__m512i{}, _mm512_loadu_si512(row.data())),
                   add_moved<moves>(__m512i{}, _mm512_loadu_si512(&row[8]))};
  const Pair sides = regrouped(
      whole, _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30), 1);
  half = {half.first ^ sides.first, half.second ^ sides.second};
}

template <Moves moves>
[[COUNTERCHAIN_VBMI]] void add_to_blocks(const Pair& half, Pair& blocks) {
  const Pair whole =
      regrouped(half, _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23), 8);
  blocks = {add_moved<moves>(blocks.first, whole.first),
            add_moved<moves>(blocks.second, whole.second)};
}

[[COUNTERCHAIN_VBMI, gnu::flatten]] void run_permuted(KeyOrder<PermuteKey> keys,
                                                      std::span<Row> rows, std::size_t /*chains*/) {
  Pair left{};
  Pair right{};
  add_half<from_block[0]>(rows.front(), left);
  add_half<from_block[1]>(rows.front(), right);
  for (Row& row : rows.subspan(1)) {
    add_half<from_block[0]>(row, left);
    add_half<from_block[1]>(row, right);
    KeyOrder order = keys;
    for (std::size_t pass = 0; pass < keys.passes; ++pass) {
      Pair keyed = plus_key(right, order.next());
#pragma GCC unroll 1
      for (std::size_t round = 1; round < keys.rounds; ++round) {
        // The next round's key goes in first, so that nothing waits for it.
        const PermuteKey& next = order.next();
        keyed = plus_function(plus_key(left, next), keyed);
        left = std::exchange(right, plus_key(keyed, next));
      }
      left = plus_function(left, keyed);
    }
    Pair blocks{};
    add_to_blocks<to_block[0]>(left, blocks);
    add_to_blocks<to_block[1]>(right, blocks);
    _mm512_storeu_si512(row.data(), blocks.first);
    _mm512_storeu_si512(&row[8], blocks.second);
  }
}

void set_permute_key(PermuteKey& key, std::size_t lane, std::uint64_t round_key) {
  std::uint64_t bytes = 0;
#pragma GCC unroll 8
  for (std::size_t box = 0; box < boxes; ++box) {
    bytes |= std::uint64_t{placed(key_for_box(round_key, box), placings[box].inputs)}
             << 8 * placings[box].byte();
  }
  for (std::size_t side = 0; side < 2; ++side) {
    std::ranges::fill(std::span(key.sides[side]).subspan(lane),
                      static_cast<std::uint32_t>(bytes >> 32 * side));
  }
}

}  // namespace

std::unique_ptr<ChainEngine> chains_by_permutes(LaneSchedules schedules) {
  return make_chain_engine<PermuteKey, set_permute_key, run_permuted>(schedules);
}

}  // namespace counterchain::des_family
