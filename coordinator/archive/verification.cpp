#include <algorithm>

#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/losses.hpp"
#include "coordinator/archive/ranges.hpp"
#include "coordinator/archive/selection.hpp"
#include "coordinator/archive/unpacking.hpp"

namespace counterchain {
namespace {

// Two snapshots may disagree about a name, and each must then be held to its own word.
struct ByAllFields {
  bool operator()(const StoredPack& a, const StoredPack& b) const {
    return std::tie(a.name, a.run, a.size, a.stored_size, a.mac) <
           std::tie(b.name, b.run, b.size, b.stored_size, b.mac);
  }
};

struct PackCheck {
  bool is_started = false;
  // The frames that have been met, and those of them that no task has yet.
  PackRanges met;
  std::vector<Cell> waiting;
};

using PackChecks = std::map<StoredPack, PackCheck, ByAllFields>;

// Authenticates each pack once, and expands each frame once, however many snapshots name them.
class PackVerification final : public PackJob {
 public:
  // `read_more` adds the frames of a snapshot, and returns how many are new, or nothing at the end.
  PackVerification(Store& store, PackChecks& checks, std::uint64_t bytes,
                   std::function<std::optional<std::size_t>()> read_more, Losses& losses,
                   ArchiveOutcome& outcome, const ArchiveContext& context)
      : PackJob(store.path(), context, context.start(store.path(), bytes, outcome.files)),
        store_(store),
        checks_(checks),
        read_more_(std::move(read_more)),
        losses_(losses),
        outcome_(outcome) {}

  void run() {
    outcome_.stats = run_packs();
    outcome_.stats.bytes = bytes_;
  }

  std::optional<Assignment> next() override {
    while (next_ != checks_.end() || start_a_round()) {
      if (next_->second.is_started && next_->second.waiting.empty()) {
        ++next_;
      } else if (const std::shared_ptr<const Task> task = task_for(next_->first, next_->second)) {
        packs_.push_back(&next_->first);
        return Assignment{packs_.size() - 1, task};
      }
    }
    return std::nullopt;
  }

  void take(const Assignment& assignment, const Result& first, std::size_t node) override {
    const Task& task = *assignment.task;
    losses_.add(*packs_[assignment.id],
                is_in_doubt(first) ? do_again_here(task, first, node) : first);
    bytes_ += task.size();
    count_as_done(task);
  }

 private:
  // As many snapshots as there is memory for.
  bool start_a_round() {
    constexpr std::size_t most_frames = std::size_t{1} << 20;
    bool any = false;
    for (std::size_t frames = 0; frames < most_frames; any = true) {
      const std::optional<std::size_t> more = read_more_();
      if (!more) {
        break;
      }
      frames += *more;
    }
    next_ = any ? checks_.begin() : checks_.end();
    return next_ != checks_.end();
  }

  std::shared_ptr<const Task> task_for(const StoredPack& stored, PackCheck& check) {
    caller().pulse();
    Pack pack{.operation = Operation::verify,
              .is_read_whole = !std::exchange(check.is_started, true)};
    std::vector<Cell> frames = std::exchange(check.waiting, {});
    const auto place_of = [](const Cell& cell) {
      return std::tuple(cell.pack_offset, cell.stored_length, cell.length);
    };
    std::ranges::sort(frames, {}, place_of);
    frames.erase(std::ranges::unique(frames, {}, place_of).begin(), frames.end());
    if (frames.size() > max_cells_in_task) {
      check.waiting.assign(frames.begin() + max_cells_in_task, frames.end());
      frames.resize(max_cells_in_task);
    }
    if (!frames.empty()) {
      pack.parts.push_back({{}, std::move(frames)});
    }
    try {
      const std::unique_ptr<InnerFile> file = store_.open_pack(stored);
      if (pack.is_read_whole) {
        outcome_.segments += divide_rounding_up(stored.size, file->container.segment_size);
        note_size(*file, stored);
      }
      return reading_task(*file, stored, std::move(pack));
    } catch (const Error& error) {
      losses_.add_whole(stored, error);
      return nullptr;
    }
  }

  void note_size(const InnerFile& file, const StoredPack& stored) {
    if (file.sealed->size() > stored.stored_size) {
      outcome_.damage.push_back({.cause = Damage::Cause::extended,
                                 .detail = file.sealed->name() + " has other data after its end"});
    }
  }

  Store& store_;
  PackChecks& checks_;
  PackChecks::iterator next_ = checks_.end();
  std::function<std::optional<std::size_t>()> read_more_;
  Losses& losses_;
  ArchiveOutcome& outcome_;
  // Of each task.
  std::vector<const StoredPack*> packs_;
  std::uint64_t bytes_ = 0;
};

class Verification {
 public:
  Verification(Store& store, std::vector<RunId> ids) : store_(store), ids_(std::move(ids)) {}

  ArchiveOutcome run(const ArchiveContext& context) {
    std::uint64_t bytes = 0;
    each_snapshot([&](RunId id) {
      const IndexHead head = store_.head_of(id);
      outcome_.files = head.files;
      for (const StoredPack& pack : head.packs) {
        bytes += checks_.try_emplace(pack).second ? pack.size : 0;
      }
    });
    outcome_.packs = checks_.size();
    std::vector<RunId> unread = ids_;
    const auto read_more = [&]() -> std::optional<std::size_t> {
      if (unread.empty()) {
        return std::nullopt;
      }
      std::size_t frames = 0;
      attempt(unread.back(), [&](RunId id) { frames = add_frames_of(id); });
      unread.pop_back();
      return frames;
    };
    require_a_snapshot();
    PackVerification(store_, checks_, bytes, read_more, losses_, outcome_, context).run();
    require_a_snapshot();
    check_key_files();
    name_the_files();
    rule_out_a_change(store_, outcome_.damage);
    losses_.warn_of_the_rest(store_.caller());
    return std::move(outcome_);
  }

 private:
  // One that fails is damage, and is left out from then on.
  void attempt(RunId id, const std::function<void(RunId)>& step) {
    try {
      step(id);
    } catch (const Error& error) {
      problem_ = error;
      outcome_.damage.push_back(
          {.cause = Damage::Cause::snapshot,
           .detail = error.failure() == Failure::damaged
                         ? error.what()
                         : error.at("cannot read snapshot " + id.text()).what(),
           .snapshot_ids = std::make_shared<std::vector<std::string>>(1, id.text())});
      std::erase(ids_, id);
    }
  }

  void each_snapshot(const std::function<void(RunId)>& step) {
    for (const RunId id : std::vector(ids_)) {
      attempt(id, step);
    }
  }

  void require_a_snapshot() const {
    if (ids_.empty() && problem_) {
      rule_out_a_change(store_, outcome_.damage);
      throw Error(*problem_);
    }
  }

  std::size_t add_frames_of(RunId id) {
    const std::unique_ptr<IndexFile> file = store_.open(id);
    check_twin_of(*file, id);
    std::vector<PackCheck*> checks;
    for (const StoredPack& pack : file->reader.head().packs) {
      checks.push_back(&checks_[pack]);
    }
    std::size_t count = 0;
    while (const std::optional<IndexEntry> entry = file->reader.next()) {
      for (const Cell& cell : entry->cells) {
        if (PackCheck& check = *checks[cell.pack];
            cell.is_compressed() && !check.met.run_with(cell)) {
          check.met.add(cell);
          check.waiting.push_back(cell);
          ++count;
        }
      }
    }
    for (PackCheck* check : checks) {
      check->met.merge();
    }
    return count;
  }

  // One that is authentic may differ, since a `prune` that was cut off has rewritten only one.
  void check_twin_of(const IndexFile& file, RunId id) {
    const std::string problem = problem_with_twin_of(file.path);
    if (!problem.empty() &&
        !or_nothing([&] { return store_.open_copy(twin_of(file.path), id, true); })) {
      note_bad_copy(twin_of(file.path), problem);
    }
  }

  void check_key_files() {
    for (const KeyFile* file : store_.keys().opened()) {
      if (const std::string problem = problem_with_twin_of(file->path); !problem.empty()) {
        note_bad_copy(twin_of(file->path), problem);
      }
    }
  }

  void note_bad_copy(const fs::path& copy, const std::string& problem) {
    const fs::path& archive = store_.path();
    const bool is_under_way = copy == archive / copy.filename()
                                  ? is_there(archive / format_one_journal / ".")
                                  : !is_there(copy) && (is_there(archive / lock_name) ||
                                                        is_there(archive / unfinished_name));
    if (is_under_way) {
      store_.caller().tell(Notice::warning, problem + ", since a run has not ended");
    } else if (!problem_with_twin_of(twin_of(copy)).empty()) {
      // Unless a run has ended meanwhile.
      outcome_.damage.push_back({.cause = Damage::Cause::copy, .detail = problem});
    }
  }

  static std::shared_ptr<const std::vector<std::string>> with_one_more(
      const std::shared_ptr<const std::vector<std::string>>& ids, RunId id) {
    auto all = std::make_shared<std::vector<std::string>>(ids ? *ids : std::vector<std::string>());
    all->push_back(id.text());
    return all;
  }

  // They come first, in the order of the paths.
  void name_the_files() {
    const auto is_hit = [&](const StoredPack& pack) { return losses_.hit(pack); };
    if (std::ranges::none_of(checks_, is_hit, &PackChecks::value_type::first)) {
      return;
    }
    const auto is_earlier = [](const Damage& a, const Damage& b) {
      return a.path != b.path
                 ? comes_before(a.path, b.path)
                 : std::tie(a.offset, a.length, a.detail) < std::tie(b.offset, b.length, b.detail);
    };
    using Ids = decltype(Damage::snapshot_ids);
    std::map<Damage, Ids, decltype(is_earlier)> found;
    each_snapshot([&](RunId id) {
      const std::unique_ptr<IndexFile> file = store_.open(id);
      if (std::ranges::none_of(file->reader.head().packs, is_hit)) {
        return;
      }
      // Each list so far, with this snapshot added.
      std::map<Ids, Ids> longer;
      while (const std::optional<IndexEntry> entry = file->reader.next()) {
        std::vector<Damage> own;
        losses_.add_damage_to(*entry, file->reader.head(), own);
        for (Damage& damage : own) {
          Ids& ids = found[std::move(damage)];
          Ids& next = longer[ids];
          ids = next = next ? next : with_one_more(ids, id);
        }
      }
    });
    std::vector<Damage> all;
    all.reserve(found.size() + outcome_.damage.size());
    while (!found.empty()) {
      auto first = found.extract(found.begin());
      all.emplace_back(std::move(first.key())).snapshot_ids = std::move(first.mapped());
    }
    std::ranges::move(outcome_.damage, std::back_inserter(all));
    outcome_.damage = std::move(all);
  }

  Store& store_;
  // Those that can be read, as far as is known.
  std::vector<RunId> ids_;
  std::optional<Error> problem_;
  PackChecks checks_;
  Losses losses_;
  ArchiveOutcome outcome_;
};

}  // namespace

ArchiveOutcome verify_archive(const fs::path& archive, const std::optional<std::string>& snapshot,
                              const Access& access, const ArchiveContext& context) {
  context.require_shared(archive);
  Store store(require_committed(archive), Store::Use::reading, access, context.caller);
  return Verification(store, snapshot ? std::vector{select_snapshot(store, *snapshot)}
                                      : require_snapshots(store))
      .run(context);
}

}  // namespace counterchain
