#include "coordinator/archive/courier.hpp"

#include <fmt/core.h>

#include <numeric>
#include "common/base/file_system.hpp"
#include "common/task/errand_run.hpp"
#include "common/task/view.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {
namespace {

class ErrandList final : public ErrandSource {
 public:
  ErrandList(std::span<const std::uint32_t> numbers,
             const std::function<Errand(std::uint32_t)>& make, const Courier::Take& take)
      : rest_(numbers), make_(make), take_(take), first_(make(numbers.front())) {}

  bool changes_the_tree() const override { return changes_; }
  std::size_t waiting() const override { return rest_.size(); }

  std::optional<ErrandBatch> next(std::size_t wanted) override {
    if (rest_.empty() || is_within_a_row_) {
      return std::nullopt;
    }
    // A worker gives no sign of life within a row.
    constexpr std::size_t longest_row = 1024;
    std::vector<Errand> errands;
    do {
      const bool is_last = errands.size() + 1 == rest_.size();
      errands.push_back(
          std::exchange(first_, is_last ? Errand() : make_(rest_[errands.size() + 1])));
    } while (errands.size() <
             std::min(rest_.size(),
                      first_.follows ? std::min(wanted + longest_row, Errands::most) : wanted));
    is_within_a_row_ = first_.follows;
    const auto numbers = std::exchange(rest_, rest_.subspan(errands.size())).first(errands.size());
    return ErrandBatch{std::move(errands), [this, numbers, cuts_a_row = is_within_a_row_](
                                               std::vector<Sighting>& sightings) {
                         is_within_a_row_ = is_within_a_row_ && !cuts_a_row;
                         for (std::size_t at = 0; at < numbers.size(); ++at) {
                           take_(numbers[at], sightings[at]);
                         }
                       }};
  }

 private:
  std::span<const std::uint32_t> rest_;
  const std::function<Errand(std::uint32_t)>& make_;
  const Courier::Take& take_;
  // Of the rest.
  Errand first_;
  bool changes_ = first_.changes();
  // The batch before has to end first.
  bool is_within_a_row_ = false;
};

// Asks each worker that is up for its view.
class RollCall final : public TaskSource {
 public:
  RollCall(Courier& courier, const Pool& pool, Errands none)
      : courier_(courier),
        pool_(pool),
        task_(std::make_shared<Task>(Task{.work = std::move(none)})) {}

  std::optional<Assignment> next() override {
    while (node_ < pool_.nodes().size() && !pool_.nodes()[node_].up) {
      ++node_;
    }
    if (node_ == pool_.nodes().size()) {
      return std::nullopt;
    }
    const std::size_t node = node_++;
    return Assignment{node, task_, node};
  }

  void take(const Assignment& /*assignment*/, const Result& result, std::size_t node) override {
    courier_.believes(node, result);
  }

 private:
  Courier& courier_;
  const Pool& pool_;
  std::shared_ptr<const Task> task_;
  std::size_t node_ = 0;
};

void schedule_errands(TaskSource& source, const Nodes& nodes, const Caller& caller) {
  ScheduleSettings how = nodes.settings.schedule;
  // Two looks at a tree that is in use need not agree.
  how.recheck = false;
  schedule(source, nodes.pool, how, caller);
}

}  // namespace

// One source's errands, as tasks for workers.
class Courier::Round final : public TaskSource {
 public:
  Round(Courier& courier, ErrandSource& source, const Pool& pool)
      : courier_(courier), source_(source), pool_(pool) {}

  std::optional<Assignment> next() override {
    while (!courier_.has_met_another_view_) {
      // They shrink toward the end, so that all nodes finish together.
      std::optional<ErrandBatch> batch = source_.next(
          std::clamp<std::size_t>(source_.waiting() / 3 / pool_.nodes().size(), 8, 1024));
      if (!batch) {
        break;
      }
      Out out{std::move(*batch)};
      Errands work = courier_.no_errands();
      std::size_t weight = 0;
      for (std::size_t at = 0; at < out.batch.errands.size(); ++at) {
        const Errand& errand = out.batch.errands[at];
        weight += errand.weight();
        if (!courier_.is_out_of_reach(errand.path) && weight < 8 * mebibyte) {
          work.list.push_back(errand);
          out.sent.push_back(at);
        }
      }
      if (!out.sent.empty()) {
        out_.emplace(++last_id_, std::move(out));
        return Assignment{last_id_, std::make_shared<Task>(Task{.work = std::move(work)})};
      }
      conclude(out, {});
    }
    return std::nullopt;
  }

  void take(const Assignment& assignment, const Result& result, std::size_t node) override {
    const bool counts = courier_.believes(node, result) && result.faults.empty();
    conclude(out_.extract(assignment.id).mapped(),
             counts ? std::span(result.sightings) : std::span<const Sighting>());
  }

 private:
  struct Out {
    ErrandBatch batch;
    // The places of those that a worker has.
    std::vector<std::size_t> sent{};
  };

  // What is mounted on a worker need not be here, and a user that it does not know may be known
  // here.
  static bool stands(const Sighting& found) {
    const auto is_nobody = [](std::uint32_t id) { return id == 65534 || id == UINT32_MAX - 1; };
    return found.is(Sighting::lost_the_old) ||
           (!found.problem && found.attributes.problem == 0 && !found.is(Sighting::other_device) &&
            !found.is(Sighting::mount_point) && !is_nobody(found.status.st_uid) &&
            !is_nobody(found.status.st_gid));
  }

  void conclude(Out& out, std::span<const Sighting> theirs) {
    std::vector<Sighting> sightings(out.batch.errands.size());
    std::vector<bool> is_done(sightings.size());
    for (std::size_t at = 0; at < theirs.size(); ++at) {
      const std::size_t place = out.sent[at];
      if (stands(theirs[at])) {
        sightings[place] = theirs[at];
        sightings[place].status.st_dev = courier_.files_.device();
        is_done[place] = true;
      } else if (theirs[at].is(Sighting::other_device) || theirs[at].is(Sighting::mount_point)) {
        courier_.foreign_.insert(out.batch.errands[place].path);
      }
    }
    std::vector<Errand> rest;
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < sightings.size(); ++place) {
      if (!is_done[place]) {
        rest.push_back(std::move(out.batch.errands[place]));
        places.push_back(place);
      }
    }
    for (Sighting& found : courier_.run_here(rest)) {
      sightings[places[found.number]] = std::move(found);
    }
    out.batch.take(sightings);
  }

  Courier& courier_;
  ErrandSource& source_;
  const Pool& pool_;
  std::map<std::uint64_t, Out> out_;
  std::uint64_t last_id_ = 0;
};

Courier::Courier(const fs::path& real, const std::string& name, const Caller& caller,
                 const ArchiveContext* context)
    : caller_(caller),
      context_(context),
      files_(name),
      here_{context && !context->shared.empty() ? real_path_of(context->shared) : "", false,
            [&caller](std::uint64_t /*bytes*/) { caller.pulse(); },
            context ? context->crew : std::make_shared<Crew>()} {
  const std::string top = normal_path(real.native());
  for (const std::string& point : mount_points()) {
    if (const std::string path = normal_path(point); path != top && is_within(path, top)) {
      mounts_.insert(normal_path(path.substr(top.size())));
    }
  }
  if (!here_.path.empty()) {
    path_in_share_ = normal_path(real.lexically_relative(here_.path).native());
  }
}

bool Courier::is_out_of_reach(std::string_view path) const {
  // Each task finds its way from the top.
  if (constexpr int deepest = 64; std::ranges::count(path, '/') > deepest) {
    return true;
  }
  for (; !path.empty() && mounts_.size() + foreign_.size() != 0;
       path = split_last_name(path).first) {
    if (mounts_.contains(path) || foreign_.contains(path)) {
      return true;
    }
  }
  return false;
}

// A few take no longer here than the calls by which a worker gets to them.
bool Courier::workers_take(std::size_t errands) const {
  return path_in_share_ && !has_met_another_view_ && errands >= 32;
}

bool Courier::workers_make(std::size_t files) {
  if (!workers_take(files) || !context_->workers_are_own) {
    return false;
  }
  if (!std::exchange(has_asked_all_, true) && wants_views()) {
    const Nodes nodes = context_->nodes();
    RollCall call(*this, nodes.pool, no_errands());
    schedule_errands(call, nodes, caller_);
  }
  return !has_met_another_view_;
}

Errands Courier::no_errands() {
  return {.tree = path_in_share_.value_or(""), .shows_view = wants_views(), .root = &here_};
}

bool Courier::wants_views() {
  if (!path_in_share_ || believed_.size() == context_->nodes().pool.nodes().size()) {
    return false;
  }
  if (own_view_.empty()) {
    own_view_ = view_of(files_);
  }
  return true;
}

bool Courier::believes(std::size_t node, const Result& result) {
  if (believed_.contains(node)) {
    return true;
  }
  // The tree's top may have changed meanwhile, even twice.
  const Bytes before = own_view_;
  own_view_ = result.view == before ? before : view_of(files_);
  if (result.view == own_view_) {
    believed_.insert(node);
  } else if (own_view_ == before && !std::exchange(has_met_another_view_, true)) {
    caller_.tell(
        Notice::detail,
        fmt::format(
            "{} does not see {} as this host does, so the metadata there is left to this host",
            context_->nodes().pool.nodes()[node].name, files_.name_of("")));
  }
  return result.view == own_view_;
}

void Courier::run(ErrandSource& source) {
  for (;;) {
    if (source.changes_the_tree() ? workers_make(source.waiting())
                                  : workers_take(source.waiting())) {
      const Nodes nodes = context_->nodes();
      Round round(*this, source, nodes.pool);
      schedule_errands(round, nodes, caller_);
    }
    const std::optional<ErrandBatch> batch = source.next(Errands::most);
    if (!batch) {
      return;
    }
    std::vector<Sighting> sightings = run_here(batch->errands);
    batch->take(sightings);
  }
}

std::vector<Sighting> Courier::run_here(std::span<const Errand> errands) {
  return run_errands(errands, files_, here_, Crew::Cores::all);
}

Courier::Numbers numbers_below(std::size_t count) {
  Courier::Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void Courier::for_each(const Numbers& numbers, const std::function<Errand(std::uint32_t)>& make,
                       const Take& take) {
  if (!numbers.empty()) {
    ErrandList list(numbers, make, take);
    run(list);
  }
}

void Courier::for_each_here(const Numbers& numbers,
                            const std::function<void(std::uint32_t, Beneath&, Sighting&)>& step,
                            const Take& take) {
  for (std::span rest = numbers; !rest.empty();) {
    std::vector<Sighting> sightings(std::min(rest.size(), Errands::most));
    const auto attempt = [&](std::size_t at, Beneath& files) {
      try {
        step(rest[at], files, sightings[at]);
      } catch (const Error& error) {
        sightings[at].problem = std::make_shared<Error>(error);
      }
      constexpr std::uint64_t calls = 6;
      return calls;
    };
    here_.crew->for_each(
        sightings.size(), files_, attempt, [&] { caller_.pulse(); }, Crew::Cores::all);
    for (std::size_t at = 0; at < sightings.size(); ++at) {
      take(rest[at], sightings[at]);
    }
    rest = rest.subspan(sightings.size());
  }
}

}  // namespace counterchain
