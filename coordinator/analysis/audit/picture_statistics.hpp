#pragma once

#include "coordinator/analysis/audit/picture.hpp"
#include "coordinator/analysis/statistics.hpp"

// The customary measures of a cipher image. All the samples count alike, whatever their channel.
namespace counterchain::audit {

struct Neighbour {
  std::string_view direction;
  std::size_t right;
  std::size_t down;
};

inline constexpr std::array<Neighbour, 3> neighbours{
    {{"horizontal", 1, 0}, {"vertical", 0, 1}, {"diagonal", 1, 1}}};

// Of each sample with that neighbour's in the same channel.
Correlation correlation_with(const Neighbour& neighbour, const Picture& picture);

struct Difference {
  std::size_t samples = 0;
  std::size_t changed = 0;
  // The mean change of a sample, over 255.
  double uaci = 0;

  double npcr() const { return static_cast<double>(changed) / static_cast<double>(samples); }
};

// They have the same size.
Difference difference_of(ByteView a, ByteView b);
// They have the same width and height. Grey is compared with each channel of a colour.
Difference difference_of(const Picture& a, const Picture& b);

// Between random samples.
inline constexpr double ideal_npcr = 255.0 / 256;
inline constexpr double ideal_uaci = 257.0 / 768;
double uaci_deviation(std::size_t samples);

// Wu, Noonan and Agaian's tests (2011), which random samples fail with a chance of `level`.
struct CriticalValues {
  double level;
  double least_npcr;
  double least_uaci;
  double most_uaci;
};

inline constexpr std::array usual_levels{0.05, 0.01, 0.001};
CriticalValues critical_values(std::size_t samples, double alpha);

}  // namespace counterchain::audit
