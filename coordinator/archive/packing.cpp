#include "coordinator/archive/packing.hpp"

#include <algorithm>

#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/planner.hpp"

namespace counterchain {
namespace {

class Packing final : public PackJob {
 public:
  Packing(Tree& tree, Revision& revision, Intake& intake, const Store& store, const RunKey& key,
          const Archiving& archiving, const ArchiveContext& context)
      : PackJob(store.path(), context,
                context.start(Scheme(archiving.sealing.scheme).description(),
                              revision.bytes_to_read, revision.to_read.size())),
        tree_(tree),
        index_(revision.index),
        key_(key),
        archiving_(archiving),
        intake_(intake),
        planner_(intake_, revision, threads(), archiving.pack_size, caller()),
        journal_(store, key) {}

  ArchiveOutcome run() {
    outcome_.stats = run_packs(true);
    journal_.finish();
    outcome_.stats.bytes = new_bytes_;
    return std::move(outcome_);
  }

  std::optional<Assignment> next() override {
    if (!checks_.empty()) {
      Assignment check = std::move(checks_.front());
      checks_.pop_front();
      return check;
    }
    PackPlan plan = planner_.next();
    if (plan.parts.empty()) {
      return std::nullopt;
    }
    const std::uint64_t id = next_id_++;
    out_[id].stretches = std::move(plan.stretches);
    return Assignment{id, new_attempt(std::move(plan.parts))};
  }

  std::shared_ptr<const Task> again(const Assignment& assignment) override {
    const Pack& pack = pack_in(*assignment.task);
    return pack.operation == Operation::seal ? new_attempt(pack.parts) : assignment.task;
  }

  void take(const Assignment& assignment, const Result& result, std::size_t node) override {
    Out out = std::move(out_.extract(assignment.id).mapped());
    if (pack_in(*assignment.task).operation == Operation::seal) {
      out.task = assignment.task;
      out.result = result;
      take_sealed(std::move(out), node);
    } else {
      require_agreement(assignment, result, node);
      accept(out);
    }
  }

 private:
  struct Out {
    std::vector<Stretch> stretches;
    // Once it is sealed. The stretches are then those that its node has got to.
    std::shared_ptr<const Task> task;
    Result result;
  };

  std::shared_ptr<const Task> new_attempt(std::vector<Part> parts) {
    Pack pack{.tree = path_for_nodes(tree_.directory()),
              .parts = std::move(parts),
              .print_keys = index_.print_keys,
              .compression = archiving_.compression.value_or(0),
              .size_wanted = archiving_.pack_size.value_or(max_pack_size),
              .shows_view = tree_.courier().wants_views()};
    const Sealing& sealing = archiving_.sealing;
    return archiving_.dry_run
               ? new_task(Scheme(sealing.scheme), {}, std::move(pack))
               : sealing_task(key_, {sealing.scheme, sealing.segment_size}, std::move(pack));
  }

  // Calls `visit` with the number and the results of each part that the node has got to.
  template <typename Visit>
  static void each_part(const Out& out, const Visit& visit) {
    std::span<const CellResult> rest = out.result.cells;
    for (std::uint32_t part = 0; !rest.empty(); ++part) {
      const std::size_t count = std::min(rest.size(), out.stretches[part].count);
      visit(part, rest.first(count));
      rest = rest.subspan(count);
    }
  }

  // What a worker says of a file stands only if it sees all that this host would. Its result gets a
  // fault if it has met a change or a failure where this host meets none.
  void confirm_here(Out& out, std::size_t node) {
    Courier& courier = tree_.courier();
    const std::vector<Part>& parts = pack_in(*out.task).parts;
    const bool is_believed = courier.believes(node, out.result);
    std::map<std::uint32_t, Sighting> sightings;
    for (Sighting& found : std::exchange(out.result.sightings, {})) {
      sightings[found.number] = std::move(found);
    }
    std::vector<Errand> errands;
    std::vector<std::pair<std::uint32_t, CellResult::Source>> doubted;
    each_part(out, [&](std::uint32_t part, std::span<const CellResult> results) {
      const auto found = sightings.find(part);
      if (!is_believed || results.back().source != CellResult::Source::steady ||
          courier.is_out_of_reach(parts[part].path) ||
          (found != sightings.end() && found->second.attributes.problem != 0)) {
        errands.push_back({Errand::Kind::describe, parts[part].path});
        doubted.emplace_back(part, results.back().source);
      }
    });

    for (Sighting& found : courier.run_here(errands)) {
      const auto [part, verdict] = doubted[found.number];

      if (!intake_.is_steady(out.stretches[part].change, found) ||
          (parts[part].is_unopened && found.is(Sighting::irregular))) {
        intake_.note_moved(out.stretches[part]);
      } else if (verdict >= CellResult::Source::moved) {
        const std::shared_ptr<const Error>& theirs = sightings[part].problem;
        out.result.faults.push_back(
            {.cause = theirs ? theirs->what() : "it sees other files than this host does",
             .code = theirs ? theirs->code() : ErrorCode::different_file});
      }
      found.number = part;
      sightings[part] = std::move(found);
    }
    for (auto& [part, found] : sightings) {
      out.result.sightings.push_back(std::move(found));
    }
  }

  void take_sealed(Out out, std::size_t node) {
    if (on_workers() && out.result.faults.empty()) {
      confirm_here(out, node);
    }
    if (is_in_doubt(out.result)) {
      discard_attempt(*out.task);
      out.task = new_attempt(pack_in(*out.task).parts);
      out.result = do_again_here(*out.task, out.result, node);
    }
    put_back_the_rest(out);
    if (!rechecks_whole_packs() || out.result.stored_size == 0) {
      accept(out);
      return;
    }
    const std::uint64_t id = next_id_++;
    checks_.push_back({.id = id, .task = comparison_for(out), .checked_node = node});
    out_[id] = std::move(out);
  }

  void put_back_the_rest(Out& out) {
    std::size_t parts = 0;
    std::size_t cells = 0;
    each_part(out, [&](std::size_t part, std::span<const CellResult> results) {
      parts = part + 1;
      cells = results.size();
    });
    for (; out.stretches.size() > parts; out.stretches.pop_back()) {
      intake_.put_back(out.stretches.back());
    }
    if (Stretch& last = out.stretches.back(); cells < last.count) {
      intake_.put_back({last.change, last.first + cells, last.count - cells});
      last.count = cells;
    }
  }

  // Two attempts at a pack have different keys and cannot be compared, so --recheck has a second
  // node compare the pack with the source files.
  std::shared_ptr<const Task> comparison_for(const Out& out) const {
    Pack pack = pack_in(*out.task);
    pack.operation = Operation::compare;
    pack.shows_view = false;
    pack.stored_size = out.result.stored_size;
    const std::vector<Part> sealed = std::exchange(pack.parts, {});
    each_part(out, [&](std::size_t number, std::span<const CellResult> results) {
      Part part{sealed[number].path, {}, sealed[number].stamp};
      for (std::size_t at = 0; at < results.size(); ++at) {
        if (const Cell& cell = sealed[number].cells[at]; results[at].stored_length != 0) {
          part.cells.push_back({cell.offset, cell.length, results[at].stored_length, 0,
                                static_cast<std::uint32_t>(pack.plaintext_size),
                                results[at].print});
          pack.plaintext_size += results[at].stored_length;
        }
      }
      if (!part.cells.empty()) {
        pack.parts.push_back(std::move(part));
      }
    });
    return new_task(out.task->scheme, out.task->key, std::move(pack));
  }

  // A source that has gone since it was sealed says nothing against the node.
  void require_agreement(const Assignment& assignment, const Result& first, std::size_t node) {
    const Result result = is_in_doubt(first) ? do_again_here(*assignment.task, first, node) : first;
    for (const Fault& fault : result.faults) {
      if (fault.kind != Fault::Kind::source) {
        throw Error(
            Failure::workers,
            fmt::format("{} seals wrongly: {}",
                        pool().nodes()[assignment.checked_node.value_or(node)].name, fault.cause),
            "take it out of the cluster and check its hardware and its mount");
      }
    }
  }

  void accept(const Out& out) {
    for (const Fault& fault : out.result.faults) {
      intake_.note_failure(out.stretches.at(fault.offset).change, fault.cause, fault.code);
    }
    for (const Sighting& found : out.result.sightings) {
      if (pack_in(*out.task).parts[found.number].is_unopened) {
        intake_.take_sighting(out.stretches.at(found.number), found);
      }
    }
    Intake::Place place{static_cast<std::uint32_t>(index_.packs.size()), 0};
    std::deque<IndexEntry> files;
    std::uint64_t bytes_read = 0;
    each_part(out, [&](std::size_t part, std::span<const CellResult> results) {
      for (const Cell& cell : intake_.cells_of(out.stretches[part])) {
        bytes_read += cell.length;
      }
      IndexEntry file = intake_.take(out.stretches[part], results, place);
      for (const Cell& cell : file.cells) {
        new_bytes_ += cell.length;
      }
      if (!file.cells.empty()) {
        files.push_back(std::move(file));
      }
    });
    outcome_.bytes_read += bytes_read;
    count_done(on_workers() ? bytes_read : 0);
    context().count_files(intake_.files_done());
    planner_.note_yield(bytes_read, place.offset);
    if (std::unique_ptr<NewPack> pack = finished_pack(*out.task, out.result)) {
      outcome_.bytes_stored += pack->stored().stored_size;
      index_.packs.push_back(pack->stored());
      journal_.record(std::move(pack), index_, std::move(files));
    }
  }

  Tree& tree_;
  Index& index_;
  const RunKey& key_;
  const Archiving& archiving_;
  Intake& intake_;
  Planner planner_;
  Journal journal_;
  std::uint64_t next_id_ = 0;
  std::map<std::uint64_t, Out> out_;
  std::deque<Assignment> checks_;
  std::uint64_t new_bytes_ = 0;
  ArchiveOutcome outcome_;
};

}  // namespace

ArchiveOutcome pack_changes(Tree& tree, Revision& revision, const Store& store, const RunKey& key,
                            const Archiving& archiving, const ArchiveContext& context) {
  Intake intake(tree, revision, !archiving.dry_run);
  return Packing(tree, revision, intake, store, key, archiving, context).run();
}

}  // namespace counterchain
