#pragma once

#include "coordinator/research/audit/picture/picture.hpp"

// The customary measures of a cipher image. All the samples count alike, whatever their channel.
namespace counterchain::audit {

// Of pages that have one maximum.
Histogram histogram_of(std::span<const Picture> pages);

struct Neighbour {
  std::string_view direction;
  std::size_t right;
  std::size_t down;
};

inline constexpr std::array<Neighbour, 3> neighbours{
    {{"horizontal", 1, 0}, {"vertical", 0, 1}, {"diagonal", 1, 1}}};

// Of each sample with that neighbour's in the same channel.
Correlation correlation_with(const Neighbour& neighbour, std::span<const Picture> pages);

// Wu, Noonan and Agaian's tests (2011), which random samples fail with a chance of `level`.
struct CriticalValues {
  double level;
  double least_npcr;
  double least_uaci;
  double most_uaci;
};

inline constexpr std::array usual_levels{0.05, 0.01, 0.001};

struct Difference {
  unsigned maximum = 255;
  std::size_t samples = 0;
  std::size_t changed = 0;
  std::uint64_t total_change = 0;

  // They have the same size.
  void add(std::span<const std::uint16_t> a, std::span<const std::uint16_t> b);

  double npcr() const { return static_cast<double>(changed) / static_cast<double>(samples); }
  // The mean change of a sample, over the maximum.
  double uaci() const {
    return static_cast<double>(total_change) / static_cast<double>(maximum * samples);
  }

  // Between as many random samples.
  double ideal_npcr() const { return maximum / (maximum + 1.0); }
  double ideal_uaci() const { return (maximum + 2.0) / (3 * (maximum + 1.0)); }
  double uaci_deviation() const;
  CriticalValues critical_values(double alpha) const;
};

}  // namespace counterchain::audit
