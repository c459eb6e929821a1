#include <algorithm>
#include <cmath>

#include "common/task/pace.hpp"
#include "coordinator/research/papers/reproduce.hpp"

namespace counterchain {
namespace {

constexpr unsigned quick_repeats = 3;

Task task_of(const Configuration& reference) {
  const Scheme scheme = reference.scheme();
  return {.scheme = scheme,
          .kernel = reference.kernel,
          .key = Secret(seeded_data(scheme.cipher().key_size, 1)),
          .work = Spans{.pieces = {{mebibyte}}, .states = {Secret(scheme.sizes().state)}}};
}

class Planner {
 public:
  Planner(const Paper& paper, const ReproduceSettings& settings, const Testbed& testbed)
      : paper_(paper),
        settings_(settings),
        testbed_(testbed),
        studied_(settings.quick ? paper.quick : paper.studied) {
    const unsigned own_repeats = settings.quick ? quick_repeats : paper.repeats;
    const bool has_network = testbed.traits().is_remote;
    plan_.paper = paper.name;
    plan_.repeats = settings.repeats == 0 ? own_repeats : settings.repeats;
    plan_.setup.lacks_network = !paper.link.empty() && !has_network;
    if (paper.link.empty() && !has_network) {
      link_ = no_link;
    } else if (!settings.link.empty()) {
      link_ = settings.link;
    } else {
      link_ = paper.link.empty() ? usual_link : paper.link;
    }
    // A simulated time needs a simulated baseline, so a paper is simulated whole or not at all.
    simulates_ =
        plan_.setup.lacks_network || std::ranges::any_of(studied_, [&](const Configuration& each) {
          return each.full_copy || each.nodes > testbed.nodes();
        });
  }

  Plan make() {
    const double speed = paper_.hardware ? 1 : settings_.node_speed.value_or(1);
    for (const Configuration& each : studied_) {
      measure(each, speed < 1 && testbed_.has_workers() ? speed : 1);
      if (simulates_) {
        simulate(each, speed, link_);
      }
    }
    if (paper_.hardware) {
      add_own_hardware(*paper_.hardware);
    } else if (speed != 1 && !studied_.empty()) {
      plan_.cost_anchor = task_of(studied_.front());
    }
    return plan_;
  }

 private:
  void add_own_hardware(const Hardware& hardware) {
    Setup& setup = plan_.setup;
    plan_.node_cost = NodeCost::per_call;
    setup.pays_per_call = true;
    const Task reference = task_of(hardware.reference);
    plan_.cost_anchor = priced_as(reference, plan_.node_cost);
    setup.host_rate = static_cast<double>(reference.size()) / steady_seconds(*plan_.cost_anchor);
    setup.overridden = settings_.node_speed.has_value();
    const double speed = settings_.node_speed.value_or(speed_for(hardware.bytes_per_second));
    setup.own = {link_, speed};
    const bool emulates = !simulates_ && testbed_.has_workers() && speed <= 1;
    const bool is_asked_to = settings_.node_speed && testbed_.has_workers();
    for (const Configuration& each : studied_) {
      const bool is_quick = std::ranges::any_of(
          hardware.emulated, [&](const Selection& selection) { return selection.allows(each); });
      if ((emulates || is_asked_to) && is_quick) {
        measure(each, speed);
      }
      if (!emulates) {
        simulate(each, speed, link_);
      }
    }
    for (const Configuration& each : plan_.configurations) {
      if (hardware.timeline && hardware.timeline->allows(each) && each.simulated() != emulates &&
          setup.own->ran(each)) {
        plan_.shown.push_back(each);
      }
    }
    if (!emulates) {
      add_range(hardware, {link_, speed});
    }
    if (hardware.reach) {
      add_reach(*hardware.reach, hardware.bytes_per_second, emulates);
    }
  }

  // Short enough for a label, and for typing after --node-speed.
  double speed_for(double bytes_per_second) const {
    return rounded(bytes_per_second / plan_.setup.host_rate, 3);
  }

  void add_range(const Hardware& hardware, const Platform& own) {
    std::set speeds{own.node_speed};
    for (const double rate : hardware.possible_rates) {
      speeds.insert(speed_for(rate));
    }
    std::set links(hardware.possible_links.begin(), hardware.possible_links.end());
    links.insert(own.link);
    const std::set<Configuration> needed = judged_end_to_end();
    for (const double speed : speeds) {
      for (const std::string& link : links) {
        if (Platform{link, speed} != own) {
          plan_.setup.range.push_back({link, speed});
          std::ranges::for_each(needed, [&](const auto& each) { simulate(each, speed, link); });
        }
      }
    }
  }

  std::set<Configuration> judged_end_to_end() const {
    std::set<Configuration> needed;
    for (const Assertion& assertion : paper_.claims) {
      const auto* test = std::get_if<SpeedTest>(&assertion.test);
      if (test == nullptr || test->metric != end_to_end || !assertion.claim.bounds.any()) {
        continue;
      }
      for (const Configuration& each : studied_) {
        if (test->comparison.at.allows(each)) {
          for (const auto& [at, baseline] : test->comparison.pairs_for(each)) {
            needed.insert({at, baseline});
          }
        }
      }
    }
    return needed;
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
          simulate(each, speed, link_);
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
    if (planned_.insert(configuration).second) {
      plan_.configurations.push_back(configuration);
    }
  }

  const Paper& paper_;
  const ReproduceSettings& settings_;
  const Testbed& testbed_;
  const std::vector<Configuration>& studied_;
  // Of the runs that are simulated.
  std::string link_;
  Plan plan_;
  std::set<Configuration> planned_;
  bool simulates_ = false;
};

}  // namespace

Plan plan(const Paper& paper, const ReproduceSettings& settings, const Testbed& testbed) {
  return Planner(paper, settings, testbed).make();
}

}  // namespace counterchain
