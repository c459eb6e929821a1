#pragma once

#include "coordinator/experiment/paper/paper.hpp"

namespace counterchain {

// Which runs a figure is taken from. No figure mixes the two.
enum class Runs { measured, simulated };

// A comparison's figure, over the configurations that it selects.
struct Reading {
  Estimate mean;
  Estimate least{std::numeric_limits<double>::infinity()};
  Estimate most{-std::numeric_limits<double>::infinity()};
  std::size_t count = 0;
  bool simulated = false;
  // Baselines included.
  std::vector<const Outcome*> outcomes{};

  // "measured", "emulated" or "simulated".
  std::string_view kind() const;
};

// One paper's outcomes on one kind of hardware. Either none or all were simulated, and some were
// perhaps measured too.
class Evidence {
 public:
  // `lacks_network`: the paper had a network, and the measured runs had none.
  Evidence(std::vector<Outcome> outcomes, bool lacks_network)
      : outcomes_(std::move(outcomes)), lacks_network_(lacks_network) {}

  // Each once, as if measured.
  std::vector<Configuration> selected(const Selection& selection) const;

  // Measured runs if they cover all the comparisons and had the network that the metric needs.
  Runs runs_for(const std::vector<Comparison>& comparisons, const Metric& metric) const;

  // Nothing if it selects nothing, or if one of the runs is missing.
  std::optional<Reading> read(const Comparison& comparison, const Metric& metric, Runs runs) const;

 private:
  const Outcome* find(const Configuration& configuration, Runs runs) const;

  std::vector<Outcome> outcomes_;
  bool lacks_network_;
};

// What follows "end to end" where a figure is given for both.
inline constexpr std::string_view on_own_hardware = "on the paper's hardware";
inline constexpr std::string_view on_todays_hardware = "on today's hardware";

}  // namespace counterchain
