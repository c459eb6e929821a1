#include "coordinator/archive/unpacking.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "coordinator/archive/losses.hpp"
#include "coordinator/archive/planner.hpp"

namespace counterchain {
namespace {

using Way = Choice::Way;

bool is_due(const CellUse& use, const Choice& choice) {
  return !use.is_done && !choice.items[use.entry].is_dropped;
}

struct Demand {
  std::uint64_t bytes = 0;
  Courier::Numbers files{};
};

Demand demand_of(const Choice& choice, const std::vector<CellUse>& uses) {
  Demand demand;
  for (const CellUse& use : uses) {
    if (is_due(use, choice)) {
      demand.bytes += use.cell->length;
      demand.files.push_back(use.entry);
    }
  }
  std::ranges::sort(demand.files);
  demand.files.erase(std::ranges::unique(demand.files).begin(), demand.files.end());
  return demand;
}

class Unpacking final : public PackJob {
 public:
  Unpacking(Store& store, Choice& choice, const std::vector<CellUse>& uses,
            const Destination& destination, const ArchiveContext& context, Demand demand)
      : PackJob(store.path(), context,
                context.start(store.path(), demand.bytes, demand.files.size())),
        store_(store),
        choice_(choice),
        uses_(uses),
        destination_(destination),
        files_(std::move(demand.files)),
        weight_left_(demand.bytes + weight_of_a_part * files_.size()) {}

  ArchiveOutcome run() {
    // A second node would find the first one's files there.
    if (!rechecks_whole_packs() && (!on_workers() || choice_.courier.workers_make(files_.size()))) {
      choose_whole_files();
    }
    if (on_workers()) {
      create_for_workers();
    }
    ArchiveOutcome outcome{.stats = write_files(), .packs = index_.packs.size()};
    outcome.stats.bytes = bytes_;
    for (const std::uint32_t number :
         choice_.staged([](const IndexEntry& entry, const Choice::Item& /*item*/) {
           return !entry.cells.empty();
         })) {
      if (!choice_.items[choice_.items[number].original].is_ready) {
        losses_.add_damage_to(choice_[number], index_, outcome.damage);
      }
    }
    rule_out_a_change(store_, outcome.damage);
    return outcome;
  }

  std::optional<Assignment> next() override {
    while (!rest_.empty()) {
      const std::span<const CellUse> uses = take_share(rest_);
      shares_.push_back(uses);
      if (on_workers()) {
        doubt_shared_pages(shares_.size() - 1);
      }
      if (const std::shared_ptr<const Task> task = task_for(uses)) {
        return Assignment{shares_.size() - 1, task};
      }
    }
    return std::nullopt;
  }

  void take(const Assignment& assignment, const Result& first, std::size_t node) override {
    const Task& task = *assignment.task;
    const std::span<const CellUse> uses = shares_[assignment.id];
    const Courier::Numbers entries = entries_in(uses);
    if (pack_in(task).shows_view && !choice_.courier.believes(node, first)) {
      doubt_whole_ones(entries);
    }
    const Result result = is_in_doubt(first) ? do_again_here(task, first, node) : first;
    losses_.add(pack_of(uses), result);
    for (const Sighting& found : result.sightings) {
      if (!found.problem) {
        choice_.take(entries[found.number], found);
      } else if (doubt(entries[found.number]); !pack_in(task).parts[found.number].whole) {
        warn_of_doing_here(node, found.problem->what(), found.problem->code());
      }
    }
    if (result.faults.empty()) {
      const auto start = static_cast<std::uint64_t>(uses.data() - uses_.data());
      destination_.checkpoints.note_done(start, start + uses.size(),
                                         choice_.failures().shortfall_examples());
    }
    destination_.note_progress();
    bytes_ += task.size();
    count_as_done(task);
    files_done_ += std::ranges::count_if(uses, [&](const CellUse& use) {
      return is_due(use, choice_) && use.cell == &choice_[use.entry].cells.back();
    });
    context().count_files(files_done_);
  }

 private:
  const StoredPack& pack_of(std::span<const CellUse> uses) const {
    return index_.packs[uses[0].cell->pack];
  }
  Way& way_of(std::uint32_t entry) const { return choice_.items[entry].way; }

  // Those whose cells lie side by side in one pack.
  void choose_whole_files() {
    constexpr std::uint64_t largest = 8 * mebibyte;
    constexpr std::size_t heaviest = 64 * kibibyte;
    for (std::span<const CellUse> rest = uses_; !rest.empty();) {
      const IndexEntry& file = choice_[rest[0].entry];
      std::size_t count = 0;
      while (count < std::min(rest.size(), file.cells.size()) &&
             rest[count].cell == &file.cells[count] && !rest[count].is_done &&
             rest[count].cell->pack == rest[0].cell->pack) {
        ++count;
      }
      if (count == file.cells.size() && file.size <= largest &&
          (!file.extras || choice_.metadata_of(rest[0].entry)->weight() <= heaviest) &&
          !(on_workers() && choice_.courier.is_out_of_reach(file.path))) {
        way_of(rest[0].entry) = Way::whole;
      }
      rest = rest.subspan(std::max<std::size_t>(count, 1));
    }
  }

  void create_for_workers() {
    Courier::Numbers numbers = files_;
    std::erase_if(numbers, [&](std::uint32_t number) { return way_of(number) == Way::whole; });
    choice_.courier.for_each_here(
        numbers,
        [&](std::uint32_t number, Beneath& files, Sighting& /*found*/) {
          const File file =
              files.open(choice_.data_path(number, Way::in_parts), O_WRONLY | O_CREAT, 0600);
          if (ftruncate(file.descriptor(), static_cast<off_t>(choice_[number].size)) != 0) {
            throw_system_error("cannot create " + files.name_of(choice_[number].path));
          }
          if (!context().workers_are_own) {
            // Only the workers' group gets this far, and it may not read.
            fchmod(file.descriptor(), 0622);
          }
        },
        [](std::uint32_t /*number*/, const Sighting& found) { found.throw_any_problem(); });
  }

  // Cells of one pack, from the front. Some may not be due.
  std::span<const CellUse> take_share(std::span<const CellUse>& uses) {
    // Workers' storage may be slow, and a small share makes no small pack here.
    const std::uint64_t wanted =
        share_of(weight_left_, threads(), least_share / (on_workers() ? 2 : 1));
    std::uint64_t weight = 0;
    TaskRoom room;
    std::size_t count = 0;
    for (; count < uses.size() && uses[count].cell->pack == uses[0].cell->pack; ++count) {
      const CellUse& use = uses[count];
      const bool goes_on = count != 0 && uses[count - 1].entry == use.entry;
      const bool is_within_a_whole_file = goes_on && way_of(use.entry) == Way::whole;
      if ((weight >= wanted || room.is_full()) && !is_within_a_whole_file) {
        break;
      }
      if (!is_due(use, choice_)) {
        continue;
      }
      if (const IndexEntry& file = choice_[use.entry]; !goes_on) {
        // With its hidden directories.
        constexpr std::size_t more = 256;
        weight += weight_of_a_part;
        room.add_part(file.path.size() + more +
                      (file.extras && way_of(use.entry) == Way::whole
                           ? choice_.metadata_of(use.entry)->weight()
                           : 0));
      }
      weight += use.cell->length;
      room.add_cell();
    }
    weight_left_ -= std::min(weight_left_, weight);
    return std::exchange(uses, uses.subspan(count)).first(count);
  }

  // For each part of its task.
  Courier::Numbers entries_in(std::span<const CellUse> uses) const {
    Courier::Numbers entries;
    for (const CellUse& use : uses) {
      if (is_due(use, choice_) && (entries.empty() || entries.back() != use.entry)) {
        entries.push_back(use.entry);
      }
    }
    return entries;
  }

  void doubt(std::uint32_t entry) {
    doubted_.insert(entry);
    destination_.checkpoints.doubt(entry);
  }

  void doubt_whole_ones(const Courier::Numbers& entries) {
    for (const std::uint32_t entry : entries) {
      if (way_of(entry) == Way::whole) {
        doubt(entry);
      }
    }
  }

  // Two hosts that write parts of one page may undo each other's.
  void doubt_shared_pages(std::size_t share) {
    for (const CellUse& use : shares_[share]) {
      for (const std::uint64_t edge : {use.cell->offset, use.cell->end()}) {
        if (edge % Paging::page_size != 0 && is_due(use, choice_) &&
            way_of(use.entry) != Way::whole && choice_[use.entry].cells.size() > 1 &&
            share_by_page_.try_emplace({use.entry, edge / Paging::page_size}, share)
                    .first->second != share) {
          doubt(use.entry);
        }
      }
    }
  }

  JobStats write_files() {
    JobStats stats = run_packs();
    if (!caller().result_of([volumes = destination_.volumes] { return sync_all(*volumes); })) {
      caller().tell(Notice::info,
                    "writing each file again, since a write to that file system has failed");
      std::ranges::for_each(files_, std::bind_front(&Unpacking::doubt, this));
    } else if (!stats.may_still_write.empty()) {
      caller().tell(Notice::info, "writing again the files of a worker that has not answered");
      for (const std::uint64_t share : stats.may_still_write) {
        std::ranges::for_each(entries_in(shares_[share]), std::bind_front(&Unpacking::doubt, this));
      }
    }
    rewrite_the_doubted();
    return stats;
  }

  // Here, and as new files with a sync each, which reports only their own errors.
  void rewrite_the_doubted() {
    std::vector<std::string> paths;
    paths.reserve(doubted_.size());
    for (const std::uint32_t entry : doubted_) {
      paths.push_back(choice_.data_path(entry, std::exchange(way_of(entry), Way::again)));
    }
    choice_.remove(paths);
    std::vector<CellUse> all;
    for (const CellUse& use : uses_) {
      if (way_of(use.entry) == Way::again) {
        all.push_back({use.cell, use.entry});
      }
    }
    for (std::span<const CellUse> rest = all; !rest.empty();) {
      const std::span<const CellUse> uses = take_share(rest);
      if (const std::shared_ptr<const Task> task = task_for(uses)) {
        losses_.add(pack_of(uses), run_here(*task));
      }
    }
  }

  const InnerFile& opened(const StoredPack& pack) {
    if (last_pack_.first != &pack) {
      last_pack_ = {&pack, store_.open_pack(pack)};
    }
    return *last_pack_.second;
  }

  // Null if none is due, or the whole pack is lost.
  std::shared_ptr<const Task> task_for(std::span<const CellUse> uses) {
    caller().pulse();
    Pack pack{.operation = Operation::open,
              .tree = path_for_nodes(destination_.target),
              .syncs_each_file = way_of(uses[0].entry) == Way::again};
    std::optional<std::uint32_t> last;
    for (const CellUse& use : uses) {
      if (!is_due(use, choice_)) {
        continue;
      }
      if (const Way way = way_of(use.entry); std::exchange(last, use.entry) != use.entry) {
        pack.parts.push_back(
            {.path = choice_.data_path(use.entry, way),
             .whole = way == Way::whole ? choice_.metadata_of(use.entry) : nullptr});
        pack.shows_view = pack.shows_view || way == Way::whole;
      }
      pack.parts.back().cells.push_back(*use.cell);
    }
    pack.shows_view = pack.shows_view && choice_.courier.wants_views();
    try {
      return last ? reading_task(opened(pack_of(uses)), pack_of(uses), std::move(pack)) : nullptr;
    } catch (const Error& error) {
      losses_.add_whole(pack_of(uses), error);
      for (const std::uint32_t entry : entries_in(uses)) {
        way_of(entry) = std::max(way_of(entry), Way::in_parts);
      }
      return nullptr;
    }
  }

  Store& store_;
  Choice& choice_;
  const Index& index_ = choice_.index;
  const std::vector<CellUse>& uses_;
  const Destination& destination_;
  // Those with a cell that is due.
  Courier::Numbers files_;
  std::span<const CellUse> rest_ = uses_;
  std::uint64_t weight_left_;
  // Of each task.
  std::vector<std::span<const CellUse>> shares_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> share_by_page_;
  std::set<std::uint32_t> doubted_;
  std::pair<const StoredPack*, std::unique_ptr<InnerFile>> last_pack_;
  Losses losses_;
  std::uint64_t bytes_ = 0;
  std::uint64_t files_done_ = 0;
};

}  // namespace

void rule_out_a_change(const Store& store, const std::vector<Damage>& damage) {
  if (!damage.empty() && store.was_changed_by_another()) {
    throw Error(Failure::io,
                store.path().string() + " was pruned or rekeyed while it was being read",
                "run this again");
  }
}

ArchiveOutcome unpack(Store& store, Choice& choice, const std::vector<CellUse>& uses,
                      const Destination& destination, const ArchiveContext& context) {
  return Unpacking(store, choice, uses, destination, context, demand_of(choice, uses)).run();
}

}  // namespace counterchain
