#include "coordinator/experiment/measure/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "common/base/host.hpp"
#include "common/program/log.hpp"
#include "coordinator/experiment/present/plotting.hpp"

namespace counterchain {
namespace {

// A larger size gains nothing from a warm-up of its own once a smaller one has run.
constexpr std::uint64_t largest_warmed_size = 8 * mebibyte;

void check_size(const Configuration& configuration) {
  const Scheme scheme = configuration.scheme();
  if (!configuration.sealed && scheme.cut(Direction::encrypt) == Cut::never &&
      configuration.bytes > max_task_size) {
    throw Error(Failure::usage, fmt::format("a raw {} message has at most {}", configuration.mode,
                                            size_name(max_task_size)));
  }
}

// Takes the time of a run to grow with its size.
class Progress {
 public:
  explicit Progress(std::string_view name) : name_(name.empty() ? "sweep" : name) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { log::status({}); }

  void expect(std::uint64_t bytes, std::size_t runs) {
    runs_ += runs;
    work_ += static_cast<double>(runs) * work_in(bytes);
  }

  void count_run(std::uint64_t bytes) {
    ++runs_done_;
    work_done_ += work_in(bytes);
    const double now = wall_seconds();
    if (now - drawn_at_ > 0.2) {
      drawn_at_ = now;
      const auto left = static_cast<std::uint64_t>((now - started_at_) * (work_ / work_done_ - 1));
      log::status(fmt::format("{}: run {} of {}, at {}; about {}:{:02} left", name_, runs_done_,
                              runs_, size_name(bytes), left / 60, left % 60));
    }
  }

 private:
  static double work_in(std::uint64_t bytes) { return static_cast<double>(bytes + 16 * kibibyte); }

  std::string_view name_;
  double started_at_ = wall_seconds();
  double drawn_at_ = started_at_;
  std::size_t runs_ = 0;
  std::size_t runs_done_ = 0;
  double work_ = 0;
  double work_done_ = 0;
};

struct Run {
  Sample sample;
  JobStats stats;
};

Run time_once(const Configuration& configuration, Workload& workload, const Testbed& testbed,
              Pool& pool, bool traced) {
  JobSettings settings = testbed.settings_for(configuration);
  settings.schedule.traced = traced;
  const double cpu_before = process_cpu_seconds();
  const double start = pool.clock().now();
  JobStats stats = workload.run(pool, std::move(settings));
  Sample sample{.wall = pool.clock().now() - start,
                .cpu = process_cpu_seconds() - cpu_before,
                .cut = stats.cut_seconds,
                .join = stats.join_seconds,
                .retries = stats.retries,
                .node_speed = std::ranges::min(stats.nodes, {}, &NodeStats::speed).speed};
  double all_compute = 0;
  unsigned busy = 0;
  for (const NodeStats& node : stats.nodes) {
    sample.compute = std::max(sample.compute, node.compute_seconds);
    // An emulated node's waiting takes no CPU.
    all_compute += node.compute_seconds * (configuration.simulated() ? 1 : node.speed);
    busy += node.tasks == 0 ? 0 : 1;
  }
  sample.send = std::max(0.0, sample.wall - sample.cut - sample.compute - sample.join);
  if (configuration.simulated()) {
    sample.cpu = all_compute + stats.cut_seconds + stats.send_seconds + stats.join_seconds;
  } else {
    sample.cpu += pool.traits().in_process ? 0 : all_compute;
    // An emulated node computes for only that part of its time.
    const double load = std::ranges::max(stats.nodes, {}, &NodeStats::speed).speed;
    sample.oversubscribed = load * testbed.nodes_on_this_host(busy) > available_cores();
  }
  return {sample, std::move(stats)};
}

std::string title_of(const Configuration& configuration, const Sample& sample, unsigned round) {
  return fmt::format("{}, {}, {} kernel, {}, run {}", describe(configuration),
                     name_of(configuration.direction), configuration.kernel,
                     timing_of(Outcome(configuration, {sample})), round);
}

// The configurations of one size, which take turns. Round 0 is the warm-up.
struct Group {
  std::vector<std::size_t> members;
  unsigned first_round = 0;
};

}  // namespace

std::vector<Configuration> runnable(std::vector<Configuration> all, Testbed& testbed) {
  std::set<std::string> seen;
  std::vector<Error> reasons;
  std::erase_if(all, [&](const Configuration& configuration) {
    try {
      check_size(configuration);
      testbed.check(configuration);
      return false;
    } catch (const Error& error) {
      if (seen.insert(error.what()).second) {
        reasons.push_back(error);
      }
      return true;
    }
  });
  if (all.empty()) {
    throw Error(Failure::usage, fmt::format("nothing can be run: {}", reasons.front().what()),
                reasons.front().hint());
  }
  // Making the largest real pool checks its workers, before any earlier results are lost.
  testbed.pool_for(std::ranges::max(
      all, {}, [](const Configuration& each) { return each.simulated() ? 0 : each.nodes; }));
  for (const Error& reason : reasons) {
    log::info(fmt::format("skipped: {}", reason.what()));
  }
  return all;
}

std::uint64_t largest_size(const std::vector<Configuration>& configurations) {
  return std::ranges::max(configurations, {}, &Configuration::bytes).bytes;
}

std::vector<Outcome> time_series(const Series& series, Workload& workload, Testbed& testbed,
                                 Record& record) {
  const std::vector<Configuration>& all = series.configurations;
  std::map<std::uint64_t, Group> groups;
  for (std::size_t index = 0; index < all.size(); ++index) {
    groups[all[index].size()].members.push_back(index);
  }
  Progress progress(series.paper);
  for (auto& [bytes, group] : groups) {
    group.first_round = bytes > std::max(largest_warmed_size, groups.begin()->first) ? 1 : 0;
    progress.expect(bytes, group.members.size() * (series.repeats + 1 - group.first_round));
  }

  std::vector<std::vector<Sample>> samples(all.size());
  std::map<std::size_t, ScheduleStats> kept;
  const auto run = [&](std::size_t index, unsigned round, bool checked) {
    const Configuration& configuration = all[index];
    workload.prepare(configuration, checked);
    const std::unique_ptr<Pool> pool = testbed.pool_for(configuration);
    const bool shown = std::ranges::count(series.shown, configuration) != 0;
    const auto [sample, stats] =
        time_once(configuration, workload, testbed, *pool, shown || series.trace != nullptr);
    if (checked) {
      workload.check();
    }
    if (round != 0) {
      samples[index].push_back(sample);
      record.add_run(series.paper, configuration, *pool, round, sample);
      if (series.trace != nullptr) {
        series.trace->add(title_of(configuration, sample, round), stats);
      }
    }
    if (shown && round == series.repeats) {
      kept.emplace(index, stats);
    }
    progress.count_run(configuration.size());
  };
  std::mt19937_64 random(workload.seed());
  for (auto& [bytes, group] : groups) {
    log::detail(
        fmt::format("timing {} configurations of {}", group.members.size(), size_name(bytes)));
    for (unsigned round = group.first_round; round <= series.repeats; ++round) {
      for (const std::size_t index : group.members) {
        run(index, round, round == group.first_round);
      }
      // A run can slow the one after it, which must not always be the same one.
      std::ranges::shuffle(group.members, random);
    }
  }

  std::vector<Outcome> outcomes;
  outcomes.reserve(all.size());
  for (std::size_t index = 0; index < all.size(); ++index) {
    outcomes.emplace_back(all[index], samples[index]);
  }
  for (auto& [index, stats] : kept) {
    outcomes[index].traced = std::move(stats);
  }
  record.add_outcomes(series.paper, outcomes);
  return outcomes;
}

std::string oversubscription_warning(const std::vector<Outcome>& outcomes) {
  const auto count = std::ranges::count(outcomes, true, &Outcome::oversubscribed);
  return count == 0
             ? ""
             : fmt::format(
                   "{} of the {} configurations had more busy workers than this host has cores "
                   "({}), so their end-to-end times understate what that many nodes would give. "
                   "They are marked as oversubscribed; --simulate has no such limit.",
                   count, outcomes.size(), available_cores());
}

}  // namespace counterchain
