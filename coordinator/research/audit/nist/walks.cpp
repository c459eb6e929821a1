// The tests that read the bits as a walk: a step up for a one, and down for a zero.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "coordinator/research/audit/nist/suite.hpp"

namespace counterchain::nist {
namespace {

// Most of a walk is far from anything that a test looks for, and is crossed this many steps at
// once.
constexpr int stride = 32;

// Calls `visit` with the position after each step, except in a stride whose whole range
// `is_quiet(low, high)`. Gives the last position.
template <typename Quiet, typename Visit>
int walk(Bits bits, Quiet is_quiet, Visit visit) {
  int position = 0;
  while (!bits.empty()) {
    const Bits steps = bits.first(std::min<std::size_t>(stride, bits.size()));
    bits = bits.subspan(steps.size());
    if (is_quiet(position - stride, position + stride)) {
      position += static_cast<int>(2 * ones_in(steps) - steps.size());
      continue;
    }
    for (const std::uint8_t bit : steps) {
      position += 2 * bit - 1;
      visit(position);
    }
  }
  return position;
}

// The chance that a walk gets at least that far from its start.
double farthest_p(int distance, std::size_t steps) {
  const double unit = distance / std::sqrt(static_cast<double>(steps));
  const auto below = [&](int units) { return std::erfc(-units * unit / std::numbers::sqrt2) / 2; };
  // Terms more than ten standard deviations out add nothing.
  const int last = static_cast<int>(10 / unit) / 4 + 1;
  double p = 1;
  for (int k = -last; k <= last; ++k) {
    p += below(4 * k + 3) - 2 * below(4 * k + 1) + below(4 * k - 1);
  }
  return std::clamp(p, 0.0, 1.0);
}

constexpr int farthest_state = 9;

// A cycle's visits to each state, from -farthest_state up.
using Visits = std::array<std::uint32_t, 2 * farthest_state + 1>;

// Calls `take` with each stretch between returns to zero, and gives their number.
template <typename Take>
std::size_t for_each_cycle(Bits bits, Take take) {
  std::size_t cycles = 0;
  Visits visits{};
  const auto end_cycle = [&] {
    take(visits);
    visits = {};
    ++cycles;
  };
  const int last = walk(
      bits, [](int low, int high) { return low > farthest_state || high < -farthest_state; },
      [&](int position) {
        if (std::abs(position) <= farthest_state) {
          ++visits[position + farthest_state];
        }
        if (position == 0) {
          end_cycle();
        }
      });
  if (last != 0) {
    end_cycle();
  }
  return cycles;
}

template <typename PValueOf>
PValues for_states(int farthest, std::size_t cycles, PValueOf p_value_of) {
  PValues p_values;
  for (int state = -farthest; state <= farthest && cycles >= least_cycles; ++state) {
    if (state != 0) {
      p_values.push_back(p_value_of(state + farthest_state, std::abs(state)));
    }
  }
  return p_values;
}

// Cycles that visit a state 0 to 4 times, or more.
constexpr std::size_t visit_classes = 6;

std::array<double, visit_classes> visit_shares(int distance) {
  const double escape = 0.5 / distance;
  std::array<double, visit_classes> shares{1 - escape};
  double at_least = escape;
  for (std::size_t visits = 1; visits + 1 < visit_classes; ++visits) {
    shares[visits] = at_least * escape;
    at_least *= 1 - escape;
  }
  shares.back() = at_least;
  return shares;
}

}  // namespace

PValues cumulative_sums(Bits bits) {
  int lowest = 0;
  int highest = 0;
  const int last = walk(
      bits, [&](int low, int high) { return low >= lowest && high <= highest; },
      [&](int position) {
        lowest = std::min(lowest, position);
        highest = std::max(highest, position);
      });
  return {farthest_p(std::max(highest, -lowest), bits.size()),
          farthest_p(std::max(highest - last, last - lowest), bits.size())};
}

PValues random_excursions(Bits bits) {
  std::array<std::array<std::uint64_t, visit_classes>, Visits().size()> counts{};
  const std::size_t cycles = for_each_cycle(bits, [&](const Visits& visits) {
    for (std::size_t i = 0; i < visits.size(); ++i) {
      ++counts[i][std::min<std::size_t>(visits[i], visit_classes - 1)];
    }
  });
  return for_states(4, cycles, [&](int index, int distance) {
    return fit(counts[index], visit_shares(distance)).front();
  });
}

PValues random_excursions_variant(Bits bits) {
  Visits totals{};
  const std::size_t cycles = for_each_cycle(bits, [&](const Visits& visits) {
    std::ranges::transform(totals, visits, totals.begin(), std::plus());
  });
  const auto expected = static_cast<double>(cycles);
  return for_states(farthest_state, cycles, [&](int index, int distance) {
    return normal_p((totals[index] - expected) / std::sqrt(expected * (4 * distance - 2)));
  });
}

}  // namespace counterchain::nist
