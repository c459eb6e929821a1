#include "coordinator/archive/unpacking.hpp"

#include <fcntl.h>

#include <algorithm>

#include "common/base/file_system.hpp"
#include "coordinator/archive/losses.hpp"
#include "coordinator/archive/planner.hpp"

namespace counterchain {
namespace {

// A cell of a chosen entry, by that's place among them.
struct Use {
  std::size_t place;
  const Cell* cell;
};

struct Demand {
  // By pack, and by their places in it.
  std::vector<Use> uses{};
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
};

Demand demand_of(const Choice& chosen) {
  Demand demand;
  for (std::size_t place = 0; place < chosen.size(); ++place) {
    if (chosen.has_data(place)) {
      ++demand.files;
      for (const Cell& cell : chosen[place].cells) {
        demand.uses.push_back({place, &cell});
        demand.bytes += cell.length;
      }
    }
  }
  std::ranges::sort(demand.uses, {}, [](const Use& use) {
    return std::tuple(use.cell->pack, use.cell->pack_offset, use.place);
  });
  return demand;
}

class Unpacking final : public PackJob {
 public:
  Unpacking(Store& store, const Choice& chosen, Destination& destination,
            const ArchiveContext& context, Demand demand)
      : PackJob(store.path(), context, context.start(store.path(), demand.bytes, demand.files)),
        store_(store),
        chosen_(chosen),
        destination_(destination),
        demand_(std::move(demand)),
        weight_left_(demand_.bytes + weight_of_a_part * demand_.files) {}

  ArchiveOutcome run() {
    ArchiveOutcome outcome{.stats = write_files(), .packs = index_.packs.size()};
    outcome.stats.bytes = bytes_;
    outcome.snapshot = index_.id.text();
    for (std::size_t place = 0; place < chosen_.size(); ++place) {
      losses_.add_damage_to(chosen_[place], index_, outcome.damage);
    }
    rule_out_a_change(store_, outcome.damage);
    return outcome;
  }

  std::optional<Assignment> next() override {
    while (!rest_.empty()) {
      const std::span<const Use> uses = take_share(rest_);
      shares_.push_back(uses);
      if (const std::shared_ptr<const Task> task = task_for(uses)) {
        return Assignment{shares_.size() - 1, task};
      }
    }
    return std::nullopt;
  }

  void take(const Assignment& assignment, const Result& first, std::size_t node) override {
    const Task& task = *assignment.task;
    const std::span<const Use> uses = shares_[assignment.id];
    losses_.add(pack_of(uses), is_in_doubt(first) ? do_again_here(task, first, node) : first);
    bytes_ += task.size();
    count_as_done(task);
    files_done_ += std::ranges::count_if(
        uses, [&](const Use& use) { return use.cell == &chosen_[use.place].cells.back(); });
    context().count_files(files_done_);
  }

 private:
  const StoredPack& pack_of(std::span<const Use> uses) const {
    return index_.packs[uses[0].cell->pack];
  }

  // Cells of one pack, from the front.
  std::span<const Use> take_share(std::span<const Use>& uses) {
    const std::uint64_t wanted = share_of(weight_left_, threads());
    std::uint64_t weight = 0;
    TaskRoom room;
    std::size_t count = 0;
    for (; count < uses.size() && uses[count].cell->pack == uses[0].cell->pack && weight < wanted &&
           !room.is_full();
         ++count) {
      if (count == 0 || uses[count - 1].place != uses[count].place) {
        weight += weight_of_a_part;
        room.add_part(destination_.name_of(uses[count].place));
      }
      weight += uses[count].cell->length;
      room.add_cell();
    }
    weight_left_ -= std::min(weight_left_, weight);
    return std::exchange(uses, uses.subspan(count)).first(count);
  }

  JobStats write_files() {
    const auto directory =
        std::make_shared<File>(File::open(destination_.directory, O_RDONLY | O_DIRECTORY));
    if (on_workers()) {
      destination_.prepare_for_workers();
    }
    JobStats stats = run_packs();
    std::set<std::size_t> doubted =
        on_workers() ? files_with_shared_pages() : std::set<std::size_t>();
    const auto doubt = [&](std::span<const Use> uses) {
      std::ranges::transform(uses, std::inserter(doubted, doubted.end()), &Use::place);
    };
    if (syncs_as_a_whole(*directory) &&
        !caller().result_of([directory] { return sync_file_system(*directory); })) {
      caller().tell(Notice::info,
                    "writing each file again, since a write to that file system has failed");
      doubt(demand_.uses);
    } else if (!stats.may_still_write.empty()) {
      caller().tell(Notice::info, "writing again the files of a worker that has not answered");
      for (const std::uint64_t share : stats.may_still_write) {
        doubt(shares_[share]);
      }
    }
    rewrite(std::move(doubted));
    return stats;
  }

  // Two hosts that write parts of one page may undo each other's.
  std::set<std::size_t> files_with_shared_pages() const {
    std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> share_by_page;
    std::set<std::size_t> places;
    for (std::size_t share = 0; share < shares_.size(); ++share) {
      for (const auto& [place, cell] : shares_[share]) {
        for (const std::uint64_t edge : {cell->offset, cell->end()}) {
          if (edge % Paging::page_size != 0 && chosen_[place].cells.size() > 1 &&
              share_by_page.try_emplace({place, edge / Paging::page_size}, share).first->second !=
                  share) {
            places.insert(place);
          }
        }
      }
    }
    return places;
  }

  // Here, and as new files with a sync each, which reports only their own errors.
  void rewrite(std::set<std::size_t> places) {
    for (const std::size_t place : places) {
      remove_file(destination_.directory / destination_.name_of(place));
    }
    destination_.rewritten = std::move(places);
    std::vector<Use> all;
    std::ranges::copy_if(demand_.uses, std::back_inserter(all), [&](const Use& use) {
      return destination_.rewritten.contains(use.place);
    });
    for (std::span<const Use> rest = all; !rest.empty();) {
      const std::span<const Use> uses = take_share(rest);
      if (const std::shared_ptr<const Task> task = task_for(uses)) {
        losses_.add(pack_of(uses), run_here(*task));
      }
    }
  }

  // Null if the whole pack is lost.
  std::shared_ptr<const Task> task_for(std::span<const Use> uses) {
    caller().pulse();
    Pack pack{.operation = Operation::open,
              .tree = path_for_nodes(destination_.directory),
              .syncs_each_file = !destination_.rewritten.empty()};
    for (std::size_t at = 0; at < uses.size(); ++at) {
      if (at == 0 || uses[at - 1].place != uses[at].place) {
        pack.parts.push_back({destination_.name_of(uses[at].place)});
      }
      pack.parts.back().cells.push_back(*uses[at].cell);
    }
    try {
      return reading_task(*store_.open_pack(pack_of(uses)), pack_of(uses), std::move(pack));
    } catch (const Error& error) {
      losses_.add_whole(pack_of(uses), error);
      return nullptr;
    }
  }

  Store& store_;
  const Choice& chosen_;
  const Index& index_ = chosen_.index;
  Destination& destination_;
  Demand demand_;
  std::span<const Use> rest_ = demand_.uses;
  std::uint64_t weight_left_;
  // Of each task.
  std::vector<std::span<const Use>> shares_;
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

ArchiveOutcome unpack(Store& store, const Choice& chosen, Destination& destination,
                      const ArchiveContext& context) {
  return Unpacking(store, chosen, destination, context, demand_of(chosen)).run();
}

}  // namespace counterchain
