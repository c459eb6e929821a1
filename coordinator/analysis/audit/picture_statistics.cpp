#include "coordinator/analysis/audit/picture_statistics.hpp"

#include <cmath>

#include "coordinator/analysis/significance.hpp"

namespace counterchain::audit {

Correlation correlation_with(const Neighbour& neighbour, const Picture& picture) {
  const ByteView samples = picture.samples;
  Correlation correlation;
  for (std::size_t y = 0; y + neighbour.down < picture.height; ++y) {
    correlation.add(
        samples.subspan(picture.index(0, y), picture.index(picture.width - neighbour.right, 0)),
        samples.subspan(picture.index(neighbour.right, y + neighbour.down)));
  }
  return correlation;
}

Difference difference_of(ByteView a, ByteView b) {
  std::size_t changed = 0;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    changed += a[i] != b[i] ? 1 : 0;
    sum += std::abs(a[i] - b[i]);
  }
  return {a.size(), changed, static_cast<double>(sum) / static_cast<double>(255 * a.size())};
}

Difference difference_of(const Picture& a, const Picture& b) {
  if (a.channels == b.channels) {
    return difference_of(a.samples, b.samples);
  }
  const Picture& grey = a.channels == 1 ? a : b;
  const Picture& colour = a.channels == 1 ? b : a;
  Bytes spread(colour.samples.size());
  for (std::size_t i = 0; i < spread.size(); ++i) {
    spread[i] = grey.samples[i / colour.channels];
  }
  return difference_of(spread, colour.samples);
}

double uaci_deviation(std::size_t samples) {
  constexpr double variance = 257.0 / (6 * 255) - ideal_uaci * ideal_uaci;
  return std::sqrt(variance / static_cast<double>(samples));
}

CriticalValues critical_values(std::size_t samples, double alpha) {
  const double npcr_deviation =
      std::sqrt(ideal_npcr * (1 - ideal_npcr) / static_cast<double>(samples));
  const double uaci_margin = normal_bound(alpha) * uaci_deviation(samples);
  // NPCR's test is one-sided.
  return {alpha, ideal_npcr - normal_bound(2 * alpha) * npcr_deviation, ideal_uaci - uaci_margin,
          ideal_uaci + uaci_margin};
}

}  // namespace counterchain::audit
