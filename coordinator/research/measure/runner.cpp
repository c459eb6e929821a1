#include "coordinator/research/measure/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "common/base/host.hpp"
#include "common/program/log.hpp"
#include "common/task/pace.hpp"

namespace counterchain {
namespace {

// A larger size gains nothing from a warm-up of its own once a smaller one has run.
constexpr std::uint64_t largest_warmed_size = 8 * mebibyte;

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

Timed time_once(const Configuration& configuration, Workload& workload, const Testbed& testbed,
                Pool& pool, bool traced) {
  JobSettings settings = testbed.settings_for(configuration);
  settings.schedule.traced = traced;
  const double cpu_before = process_cpu_seconds();
  const double start = pool.now();
  JobStats stats = workload.run(pool, std::move(settings));
  Sample sample{.wall = pool.now() - start,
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
    return {sample, std::move(stats)};
  }
  sample.cpu += pool.traits().is_in_process ? 0 : all_compute;
  // An emulated node computes for only that part of its time.
  const double share = std::ranges::max(stats.nodes, {}, &NodeStats::speed).speed;
  sample.oversubscribed = share * testbed.nodes_on_this_host(busy) > usable_cores();
  // Not `busy`: a node that never got a core may have had no task.
  const double cores = share * testbed.nodes_on_this_host(configuration.usable_nodes());
  return {sample, std::move(stats), std::max(1.0, cores)};
}

// For much of the time none of its threads ran. Waking them takes a moment on any host.
bool waited_for_a_core(const Sample& sample) { return sample.wall > 1.25 * sample.cpu + 0.5e-3; }

// Its nodes' times come from a cost per byte, which is the best of many runs.
bool is_modelled(const Configuration& configuration) {
  return configuration.simulated() && configuration.node_speed != 1;
}

std::string title_of(const Configuration& configuration, const Sample& sample) {
  return fmt::format("{}, {}, {} kernel, {}, run {}", describe(configuration),
                     name_of(configuration.direction), configuration.kernel,
                     timing_of(Outcome(configuration, {sample})), sample.round);
}

}  // namespace

std::vector<Configuration> runnable(std::vector<Configuration> all, Testbed& testbed) {
  // A paper may have only claims about security.
  if (all.empty()) {
    return all;
  }
  std::set<std::string> seen;
  std::vector<Error> reasons;
  std::erase_if(all, [&](const Configuration& configuration) {
    try {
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
  testbed.pool_for(
      std::ranges::max(all, {},
                       [](const Configuration& each) { return each.simulated() ? 0 : each.nodes; }),
      NodeCost::like_this_host, false);
  for (const Error& reason : reasons) {
    log::info(fmt::format("skipped: {}", reason.what()));
  }
  return all;
}

std::uint64_t largest_size(const std::vector<Configuration>& configurations) {
  return configurations.empty() ? 0
                                : std::ranges::max(configurations, {}, &Configuration::bytes).bytes;
}

Runner::Runner(const Series& series, Workload& workload, Testbed& testbed, Record& record)
    : series_(series),
      workload_(workload),
      testbed_(testbed),
      record_(record),
      load_(testbed.has_workers()),
      random_(workload.seed()),
      samples_(series.configurations.size()) {}

void Runner::resume(const std::vector<SavedRuns>& earlier) {
  for (const SavedRuns& runs : earlier) {
    for (const Sample& sample : runs.outcome.samples) {
      samples_.at(runs.number - 1).emplace(sample.round, sample);
    }
  }
}

void Runner::run_planned() {
  const std::vector<Configuration>& all = series_.configurations;
  Indexes unfinished;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (samples_[index].size() < series_.repeats) {
      unfinished.push_back(index);
    }
  }
  std::ranges::stable_sort(unfinished, {}, [&](std::size_t index) { return all[index].size(); });
  Progress progress(series_.paper);
  Indexes warmed;
  for (const std::size_t index : unfinished) {
    const bool warms =
        all[index].size() <= std::max(largest_warmed_size, all[unfinished[0]].size());
    if (warms) {
      warmed.push_back(index);
    }
    progress.expect(all[index].size(), series_.repeats - samples_[index].size() + (warms ? 1 : 0));
  }
  for (const std::size_t index : warmed) {
    run(index, 0);
    progress.count_run(all[index].size());
  }
  while (rounds_ < series_.repeats) {
    begin_round();
    for (const std::size_t index : in_shuffled_order(unfinished)) {
      if (!samples_[index].contains(rounds_)) {
        run(index, rounds_);
        progress.count_run(all[index].size());
      }
    }
  }
  // Rows keep no timeline, so a resumed series may lack one.
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!timelines_.contains(index) && std::ranges::count(series_.shown, all[index]) != 0) {
      run(index, 0);
    }
  }
}

void Runner::run_again(const std::set<Configuration>& wanted) {
  Indexes indexes(samples_.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  std::erase_if(indexes,
                [&](std::size_t index) { return !wanted.contains(series_.configurations[index]); });
  begin_round();
  for (const std::size_t index : in_shuffled_order(indexes)) {
    run(index, rounds_);
  }
}

// A run can slow the one after it, which must not always be the same one. Those of one size stay
// together, since most ratios are between them.
Runner::Indexes Runner::in_shuffled_order(Indexes indexes) {
  std::ranges::shuffle(indexes, random_);
  std::map<std::uint64_t, std::uint64_t> turns;
  const auto size_of = [&](std::size_t index) { return series_.configurations[index].size(); };
  for (const std::size_t index : indexes) {
    turns.emplace(size_of(index), random_());
  }
  std::ranges::stable_sort(indexes, {}, [&](std::size_t index) { return turns[size_of(index)]; });
  return indexes;
}

void Runner::begin_round() {
  ++rounds_;
  // A verdict's interval must include the error of the costs that its runs were modelled on.
  if (series_.cost_anchor) {
    renew_steady_costs(*series_.cost_anchor);
  }
}

// Round 0 is the warm-up.
void Runner::run(std::size_t index, unsigned round) {
  const Configuration& configuration = series_.configurations[index];
  // A modelled speed changes no bytes, so one check serves for them all.
  Configuration for_check = configuration;
  for_check.node_speed = is_modelled(configuration) ? 1 : configuration.node_speed;
  Timed timed = attempt(configuration, checked_.insert(for_check).second);
  for (unsigned attempts = 1; round != 0 && timed.sample.busy && may_run_again(timed, attempts);
       ++attempts) {
    timed = attempt(configuration, false);
  }
  if (std::ranges::count(series_.shown, configuration) != 0) {
    timelines_[index] = timed.stats;
  }
  if (round == 0) {
    return;
  }
  timed.sample.round = round;
  samples_[index].emplace(round, timed.sample);
  const std::uint64_t task_size = testbed_.settings_for(configuration).task_size;
  record_.add_run(configuration, *timed.pool, timed.sample,
                  {{"paper", series_.paper},
                   {"configuration", index + 1},
                   {"task_size", task_size == 0 ? Json() : Json(task_size)}});
  if (series_.trace != nullptr) {
    series_.trace->add(title_of(configuration, timed.sample), timed.stats);
  }
}

Timed Runner::attempt(const Configuration& configuration, bool checked) {
  const double start = wall_seconds();
  workload_.prepare(configuration, checked);
  std::unique_ptr<Pool> pool = testbed_.pool_for(configuration, series_.node_cost, !checked);
  const bool traced =
      series_.trace != nullptr || std::ranges::count(series_.shown, configuration) != 0;
  Timed timed = time_once(configuration, workload_, testbed_, *pool, traced);
  if (checked) {
    workload_.check();
  }
  load_.look();
  const bool on_threads = !configuration.simulated() && pool->traits().is_in_process;
  // A simulation counts CPU time, which others still change through the caches that they share.
  timed.sample.busy = !is_modelled(configuration) &&
                      (!load_.leaves(timed.cores) || (on_threads && !timed.sample.oversubscribed &&
                                                      waited_for_a_core(timed.sample)));
  timed.pool = std::move(pool);
  timed.real_seconds = wall_seconds() - start;
  return timed;
}

// A host that stays busy must not hold the series up for ever.
bool Runner::may_run_again(const Timed& spoiled, unsigned attempts) {
  constexpr double share_of_the_time = 0.2;
  constexpr unsigned most_attempts_without_load = 3;
  if (seconds_spoiled_ > share_of_the_time * (wall_seconds() - started_at_) ||
      (load_.leaves(spoiled.cores) && attempts >= most_attempts_without_load)) {
    return false;
  }
  seconds_spoiled_ += spoiled.real_seconds;
  return true;
}

std::vector<Outcome> Runner::outcomes() const {
  std::vector<Outcome> outcomes;
  outcomes.reserve(samples_.size());
  for (std::size_t index = 0; index < samples_.size(); ++index) {
    const auto runs = std::views::values(samples_[index]);
    outcomes.emplace_back(series_.configurations[index], std::vector(runs.begin(), runs.end()));
  }
  for (const auto& [index, stats] : timelines_) {
    outcomes[index].traced = stats;
  }
  return outcomes;
}

}  // namespace counterchain
