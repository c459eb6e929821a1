#include "coordinator/research/audit/picture/measures.hpp"

#include <cmath>

namespace counterchain::audit {

Histogram histogram_of(std::span<const Picture> pages) {
  Histogram histogram(pages.front().maximum + 1);
  for (const Picture& page : pages) {
    histogram.add(page.samples);
  }
  return histogram;
}

Correlation correlation_with(const Neighbour& neighbour, std::span<const Picture> pages) {
  Correlation correlation;
  for (const Picture& page : pages) {
    const std::span samples = page.samples;
    for (std::size_t y = 0; y + neighbour.down < page.height; ++y) {
      correlation.add(
          samples.subspan(page.index(0, y), page.index(page.width - neighbour.right, 0)),
          samples.subspan(page.index(neighbour.right, y + neighbour.down)));
    }
  }
  return correlation;
}

void Difference::add(std::span<const std::uint16_t> a, std::span<const std::uint16_t> b) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    changed += a[i] != b[i] ? 1 : 0;
    total_change += std::abs(a[i] - b[i]);
  }
  samples += a.size();
}

double Difference::uaci_deviation() const {
  const double variance = (maximum + 2.0) / (6.0 * maximum) - ideal_uaci() * ideal_uaci();
  return std::sqrt(variance / static_cast<double>(samples));
}

CriticalValues Difference::critical_values(double alpha) const {
  const double npcr_deviation =
      std::sqrt(ideal_npcr() * (1 - ideal_npcr()) / static_cast<double>(samples));
  const double uaci_margin = normal_bound(alpha) * uaci_deviation();
  // NPCR's test is one-sided.
  return {alpha, ideal_npcr() - normal_bound(2 * alpha) * npcr_deviation,
          ideal_uaci() - uaci_margin, ideal_uaci() + uaci_margin};
}

}  // namespace counterchain::audit
