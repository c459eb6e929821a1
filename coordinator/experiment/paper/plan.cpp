#include "coordinator/experiment/paper/plan.hpp"

#include <algorithm>
#include <cmath>

#include "common/task/pace.hpp"

namespace counterchain {
namespace {

constexpr unsigned quick_repeats = 3;

double bytes_per_second_here(const Configuration& reference) {
  const Scheme scheme = reference.scheme();
  const Task task{.scheme = scheme,
                  .kernel = reference.kernel,
                  .key = Secret(seeded_data(scheme.cipher().key_size, 1)),
                  .pieces = {{.size = mebibyte, .state = Secret(scheme.sizes().state)}}};
  return static_cast<double>(task.size()) / steady_seconds(task);
}

// Short enough for a label, and for typing after --node-speed.
double to_three_digits(double value) {
  const double scale = std::pow(10, 2 - std::floor(std::log10(value)));
  return std::round(value * scale) / scale;
}

class Planner {
 public:
  Planner(const Paper& paper, const ReproduceSettings& settings, const Testbed& testbed)
      : paper_(paper), settings_(settings), testbed_(testbed) {
    const unsigned own_repeats = settings.quick ? quick_repeats : paper.repeats;
    const bool has_network = testbed.placement() == "cluster";
    plan_.paper = paper.name;
    plan_.repeats = settings.repeats == 0 ? own_repeats : settings.repeats;
    plan_.lacks_network = !paper.link.empty() && !has_network;
    if (paper.link.empty() && !has_network) {
      plan_.link = no_link;
    } else if (!settings.link.empty()) {
      plan_.link = settings.link;
    } else {
      plan_.link = paper.link.empty() ? usual_link : paper.link;
    }
    // A simulated time needs a simulated baseline, so a paper is simulated whole or not at all.
    simulates_ =
        plan_.lacks_network || std::ranges::any_of(paper.studies, [&](const Paper::Study& study) {
          return study.grid.full_copy || std::ranges::max(study.grid.nodes) > testbed.nodes();
        });
  }

  Plan make() {
    const double speed = paper_.hardware ? 1 : settings_.node_speed.value_or(1);
    for (const Configuration& each : studied()) {
      measure(each, speed < 1 && testbed_.can_emulate() ? speed : 1);
      if (simulates_) {
        simulate(each, speed, plan_.link);
      }
    }
    if (paper_.hardware) {
      add_own_hardware(*paper_.hardware);
    }
    return plan_;
  }

 private:
  std::vector<Configuration> studied() const {
    std::vector<Configuration> all;
    for (const Paper::Study& study : paper_.studies) {
      Grid grid = study.grid;
      grid.sizes = settings_.quick ? study.quick_sizes : grid.sizes;
      std::ranges::copy(combinations(grid), std::back_inserter(all));
    }
    return all;
  }

  void add_own_hardware(const Hardware& hardware) {
    plan_.host_rate = bytes_per_second_here(hardware.reference);
    plan_.paper_speed = settings_.node_speed.value_or(speed_for(hardware.bytes_per_second));
    const bool emulates = !simulates_ && testbed_.can_emulate() && plan_.paper_speed <= 1;
    const bool is_asked_to = settings_.node_speed && testbed_.can_emulate();
    for (const Configuration& each : studied()) {
      const bool is_quick = std::ranges::any_of(
          hardware.emulated, [&](const Selection& selection) { return selection.allows(each); });
      if ((emulates || is_asked_to) && is_quick) {
        measure(each, plan_.paper_speed);
      }
      if (!emulates) {
        simulate(each, plan_.paper_speed, plan_.link);
      }
    }
    for (const Configuration& each : plan_.configurations) {
      if (hardware.timeline.allows(each) &&
          each.simulated() == (each.node_speed == 1 ? simulates_ : !emulates)) {
        plan_.shown.push_back(each);
      }
    }
    if (hardware.reach) {
      add_reach(*hardware.reach, hardware.bytes_per_second, emulates);
    }
  }

  double speed_for(double bytes_per_second) const {
    return to_three_digits(bytes_per_second / plan_.host_rate);
  }

  void add_reach(const Reach& reach, double paper_rate, bool emulates) {
    // Doublings of the paper's speed. Emulation runs on the real clock, and cannot speed a node up.
    constexpr int slowest_simulated = -5;
    constexpr int slowest_emulated = -1;
    constexpr int fastest = 12;
    for (int doublings = slowest_simulated; doublings <= fastest; ++doublings) {
      const double speed = speed_for(paper_rate * std::exp2(doublings));
      for (const Configuration& each : {reach.at, reach.against}) {
        if (!emulates) {
          simulate(each, speed, plan_.link);
          for (const std::string& link : reach.links) {
            simulate(each, speed, link);
          }
        } else if (doublings >= slowest_emulated) {
          measure(each, speed);
        }
      }
    }
  }

  void measure(Configuration configuration, double node_speed) {
    if (configuration.nodes <= testbed_.nodes() && !configuration.full_copy && node_speed <= 1) {
      configuration.node_speed = node_speed;
      add(configuration);
    }
  }

  void simulate(Configuration configuration, double node_speed, const std::string& link) {
    configuration.node_speed = node_speed;
    configuration.link = link;
    configuration.latency = configuration.has_simulated_link() ? settings_.latency : 0;
    add(configuration);
  }

  void add(const Configuration& configuration) {
    if (std::ranges::count(plan_.configurations, configuration) == 0) {
      plan_.configurations.push_back(configuration);
    }
  }

  const Paper& paper_;
  const ReproduceSettings& settings_;
  const Testbed& testbed_;
  Plan plan_;
  bool simulates_ = false;
};

}  // namespace

Plan plan(const Paper& paper, const ReproduceSettings& settings, const Testbed& testbed) {
  return Planner(paper, settings, testbed).make();
}

}  // namespace counterchain
