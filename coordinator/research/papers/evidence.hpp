#pragma once

#include <cmath>

#include "coordinator/research/papers/paper.hpp"

namespace counterchain {

struct Platform {
  // Of the runs that are simulated.
  std::string link;
  double node_speed = 1;

  bool operator==(const Platform&) const = default;

  bool ran(const Configuration& of) const {
    return of.node_speed == node_speed && (!of.simulated() || of.link == link);
  }
};

// What a paper's rows do not say of their run.
struct Setup {
  // The paper had a network, and the measured runs have none.
  bool lacks_network = false;
  // If the paper has hardware: what stands for it, and the other platforms that were tried.
  std::optional<Platform> own{};
  std::vector<Platform> range{};
  // The bytes a second that a node speed of 1 gives, at the scheme that defines the hardware.
  double host_rate = 0;
  // The user gave the node speed.
  bool overridden = false;
  // Its slowed nodes' cost was NodeCost::per_call.
  bool pays_per_call = false;
};

// Which runs a figure is taken from. No figure mixes the two.
enum class Runs { measured, simulated };

// A comparison's mean over some configurations, in each round that ran them all.
struct Reading {
  // Without those that a busy or oversubscribed host spoiled, unless most were.
  std::vector<double> rounds{};
  bool spoiled = false;
  // What dividing the work allows.
  double least_possible = -HUGE_VAL;
  double most_possible = HUGE_VAL;
  // Baselines included.
  Outcomes outcomes{};

  bool simulated() const { return slowest_of(outcomes).configuration.simulated(); }
};

// One paper's outcomes on one kind of hardware. Either none or all were simulated, and some were
// perhaps measured too. The outcomes must outlive it.
class Evidence {
 public:
  // `lacks_network`: the paper had a network, and the measured runs had none.
  Evidence(const std::vector<Outcome>& outcomes, bool lacks_network,
           const std::optional<Platform>& only);

  const std::optional<Platform>& platform() const { return platform_; }

  // Each once, as if measured.
  std::vector<Configuration> selected(const Selection& selection) const;

  // Measured runs if they cover all the comparisons and had the network that the metric needs.
  Runs runs_for(const std::vector<Comparison>& comparisons, const Metric& metric) const;

  // Nothing if there is no configuration, or if one of the runs is missing.
  std::optional<Reading> read(const Comparison& comparison, const Metric& metric, Runs runs,
                              std::span<const Configuration> configurations) const;

 private:
  std::map<Configuration, std::map<Runs, const Outcome*>> outcomes_;
  bool lacks_network_;
  std::optional<Platform> platform_;
  bool has_simulation_ = false;
};

// A paper's evidence on every kind of hardware. All that it is given must outlive it.
struct Dossier {
  Dossier(const Paper& its_paper, const Setup& its_setup, const std::vector<Outcome>& all);

  // Workers emulate only some configurations, whose mean would be another figure.
  bool covers(const Evidence& evidence, const Selection& at) const {
    return evidence.selected(at).size() == today.selected(at).size();
  }

  const Paper& paper;
  const Setup& setup;
  const std::vector<Outcome>& outcomes;
  Evidence today;
  // If the paper has hardware: on that, and on each platform of the setup's range.
  std::optional<Evidence> own;
  std::vector<Evidence> range;
};

// What follows "end to end" where a figure is given for both.
inline constexpr std::string_view on_own_hardware = "on the paper's hardware";
inline constexpr std::string_view on_todays_hardware = "on today's hardware";

}  // namespace counterchain
