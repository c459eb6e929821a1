#include "coordinator/archive/unpacking.hpp"

#include <fcntl.h>

#include <algorithm>

#include "common/base/file_system.hpp"
#include "coordinator/archive/packs.hpp"

namespace counterchain {
namespace {

// An extent of a chosen entry, by that's place among them.
struct Use {
  std::size_t place;
  const Extent* extent;
};

struct Demand {
  // For each pack, in the order of their places in it.
  std::vector<std::vector<Use>> uses;
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
};

Demand demand_of(const Choice& chosen, bool whole_packs) {
  const std::vector<StoredPack>& packs = chosen.index.packs;
  Demand demand{std::vector<std::vector<Use>>(packs.size())};
  for (std::size_t place = 0; place < chosen.size(); ++place) {
    if (chosen.has_data(place)) {
      ++demand.files;
      for (const Extent& extent : chosen[place].extents) {
        demand.uses[extent.pack].push_back({place, &extent});
        demand.bytes += whole_packs ? 0 : extent.length;
      }
    }
  }
  for (std::size_t pack = 0; pack < packs.size(); ++pack) {
    std::ranges::sort(demand.uses[pack], {},
                      [](const Use& use) { return use.extent->pack_offset; });
    demand.bytes += whole_packs ? packs[pack].size : 0;
  }
  return demand;
}

// Without a destination, it verifies.
class Unpacking final : public PackJob {
 public:
  Unpacking(const Store& store, const Choice& chosen, Destination* destination,
            const ArchiveContext& context, Demand demand)
      : PackJob(context, context.start(store.path(), demand.bytes, demand.files)),
        store_(store),
        chosen_(chosen),
        destination_(destination),
        uses_(std::move(demand.uses)) {}

  ArchiveOutcome run() {
    ArchiveOutcome outcome{.stats = destination_ == nullptr ? run_packs() : write_files(),
                           .packs = index_.packs.size(),
                           .segments = segments_};
    outcome.stats.bytes = bytes_;
    for (std::size_t place = 0; place < chosen_.size(); ++place) {
      add_losses(chosen_.originals[place], chosen_[place].path, outcome.damage);
    }
    add_losses(nowhere, "", outcome.damage);
    if (!outcome.damage.empty() && store_.was_changed_by_another()) {
      throw Error(Failure::io, store_.path().string() + " was updated while it was being read",
                  "run this again");
    }
    return outcome;
  }

  std::optional<Assignment> next() override {
    while (next_pack_ < index_.packs.size()) {
      const std::size_t number = next_pack_++;
      if (destination_ != nullptr && uses_[number].empty()) {
        continue;
      }
      if (const std::shared_ptr<const Task> task = sound_task_for(number, uses_[number])) {
        return Assignment{number, task};
      }
    }
    return std::nullopt;
  }

  void take(const Assignment& assignment, const Result& first, std::size_t node) override {
    const Task& task = *assignment.task;
    note_faults(assignment.id, is_in_doubt(first) ? do_again_here(task, first, node) : first);
    bytes_ += task.size();
    count_as_done(task);
    for (const Use& use : uses_[assignment.id]) {
      count_file_if(use.extent == &chosen_[use.place].extents.back());
    }
  }

 private:
  static constexpr std::size_t nowhere = SIZE_MAX;

  JobStats write_files() {
    const auto directory =
        std::make_shared<File>(File::open(destination_->directory, O_RDONLY | O_DIRECTORY));
    if (on_workers()) {
      destination_->prepare_for_workers();
    }
    JobStats stats = run_packs();
    std::set<std::uint64_t> doubted = stats.may_still_write;
    if (syncs_as_a_whole(*directory) &&
        !caller().result_of([directory] { return sync_file_system(*directory); })) {
      caller().tell(Notice::info,
                    "writing each file again, since a write to that file system has failed");
      for (std::size_t number = 0; number < uses_.size(); ++number) {
        doubted.insert(number);
      }
    } else if (!doubted.empty()) {
      caller().tell(Notice::info, "writing again the files of a worker that has not answered");
    }
    rewrite_files_of(doubted);
    return stats;
  }

  // Here, and as new files with a sync each, which reports only their own errors.
  void rewrite_files_of(const std::set<std::uint64_t>& packs) {
    for (const std::uint64_t number : packs) {
      for (const Use& use : uses_[number]) {
        remove_file(destination_->directory / destination_->name_of(use.place));
        destination_->rewritten.insert(use.place);
      }
    }
    for (std::size_t number = 0; number < uses_.size(); ++number) {
      std::vector<Use> uses;
      std::ranges::copy_if(uses_[number], std::back_inserter(uses), [&](const Use& use) {
        return destination_->rewritten.contains(use.place);
      });
      if (const std::shared_ptr<const Task> task =
              uses.empty() ? nullptr : sound_task_for(number, uses)) {
        note_faults(number, run_here(*task));
      }
    }
  }

  void note_faults(std::size_t pack, const Result& result) {
    for (const Fault& fault : result.faults) {
      lose(pack, {fault.offset, fault.length},
           fault.kind == Fault::Kind::forged ? Damage::Cause::segment : Damage::Cause::unreadable,
           fault.cause);
    }
  }

  // Null if the whole pack is lost.
  std::shared_ptr<const Task> sound_task_for(std::size_t number, const std::vector<Use>& uses) {
    caller().pulse();
    try {
      return task_for(number, uses);
    } catch (const Error& error) {
      lose(number, {0, index_.packs[number].size},
           error.failure() == Failure::io ? Damage::Cause::unreadable : Damage::Cause::pack,
           error.what());
      return nullptr;
    }
  }

  std::shared_ptr<const Task> task_for(std::size_t number, const std::vector<Use>& uses) {
    const StoredPack& stored = index_.packs[number];
    const std::unique_ptr<InnerFile> file = open_pack(stored, store_.path(), store_.key().packs);
    Pack pack{destination_ == nullptr ? Operation::verify : Operation::open,
              path_for_nodes(path_of(stored, archive_)), file->header.bytes, stored.size};
    if (destination_ == nullptr) {
      pack.parts = {{.length = stored.size}};
      segments_ += divide_rounding_up(stored.size, file->container.segment_size);
      if (file->sealed->size() > stored.stored_size) {
        lose(number, {stored.size, 0}, Damage::Cause::extended,
             file->sealed->name() + " has other data after its end");
      }
    } else {
      pack.tree = path_for_nodes(destination_->directory);
      pack.syncs_each_file = !destination_->rewritten.empty();
      for (const auto& [place, extent] : uses) {
        pack.parts.push_back(
            {destination_->name_of(place), extent->offset, extent->length, extent->pack_offset});
      }
    }
    return new_task(file->container.scheme, file->header.file_key, std::move(pack));
  }

  void lose(std::size_t pack, const Range& lost, Damage::Cause cause, const std::string& detail) {
    const std::vector<Use>& uses = uses_[pack];
    bool hit = false;
    for (auto use = std::ranges::partition_point(
             uses,
             [&](const Use& each) {
               return each.extent->pack_offset + each.extent->length <= lost.offset;
             });
         use != uses.end() && use->extent->pack_offset < lost.end(); ++use) {
      const Extent& extent = *use->extent;
      const std::uint64_t from = std::max(lost.offset, extent.pack_offset) - extent.pack_offset;
      const std::uint64_t to = std::min(lost.end() - extent.pack_offset, extent.length);
      losses_.emplace(std::pair(use->place, extent.offset + from),
                      Damage{cause, 0, 0, extent.offset + from, to - from, {}, detail});
      hit = true;
    }
    if (!hit && cause != Damage::Cause::extended) {
      if (std::exchange(warned_of_, pack) != pack) {
        caller().tell(Notice::warning, detail + ", in a part that is no longer in use");
      }
    } else if (!hit) {
      losses_.emplace(std::pair(nowhere, pack), Damage{.cause = cause, .detail = detail});
    }
  }

  void add_losses(std::size_t place, const std::string& path, std::vector<Damage>& all) const {
    const std::size_t start = all.size();
    for (auto loss = losses_.lower_bound({place, 0});
         loss != losses_.end() && loss->first.first == place; ++loss) {
      const Damage& damage = loss->second;
      if (all.size() > start && all.back().detail == damage.detail &&
          all.back().offset + all.back().length == damage.offset) {
        all.back().length += damage.length;
      } else {
        all.emplace_back(damage).path = path;
      }
    }
  }

  const Store& store_;
  fs::path archive_ = real_path_of(store_.path());
  const Choice& chosen_;
  const Index& index_ = chosen_.index;
  Destination* destination_;
  std::vector<std::vector<Use>> uses_;
  std::size_t next_pack_ = 0;
  std::size_t warned_of_ = nowhere;
  std::uint64_t bytes_ = 0;
  std::uint64_t segments_ = 0;
  // By place and offset.
  std::map<std::pair<std::size_t, std::uint64_t>, Damage> losses_;
};

}  // namespace

ArchiveOutcome unpack(const Store& store, const Choice& chosen, Destination* destination,
                      const ArchiveContext& context) {
  return Unpacking(store, chosen, destination, context, demand_of(chosen, destination == nullptr))
      .run();
}

}  // namespace counterchain
