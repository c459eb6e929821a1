#include "coordinator/archive/packing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/planner.hpp"

namespace counterchain {
namespace {

unsigned threads_of(const Pool& pool) {
  unsigned threads = 0;
  for (const Node& node : pool.nodes()) {
    threads += node.threads;
  }
  return std::max(threads, 1U);
}

const Pack& pack_in(const Assignment& assignment) { return std::get<Pack>(assignment.task->work); }

class Packing final : public PackJob {
 public:
  Packing(Tree& tree, Revision& revision, const Store& store, const Sealing& sealing,
          const ArchiveContext& context)
      : PackJob(context, context.start(Scheme(sealing.scheme).description(), revision.bytes_to_read,
                                       revision.to_read.size())),
        tree_(tree),
        revision_(revision),
        store_(store),
        sealing_(sealing) {}

  JobStats run() {
    JobStats stats = run_packs(true);
    journal_.finish();
    stats.bytes = bytes_read_;
    return stats;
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
    entries_[id] = std::move(plan.entries);
    return Assignment{id, new_attempt(std::move(plan.parts))};
  }

  std::shared_ptr<const Task> again(const Assignment& assignment) override {
    const Pack& pack = pack_in(assignment);
    return pack.operation == Operation::seal ? new_attempt(pack.parts) : assignment.task;
  }

  void take(const Assignment& assignment, const Result& result, std::size_t node) override {
    if (pack_in(assignment).operation == Operation::seal) {
      take_sealed(assignment, result, node);
    } else {
      take_compared(assignment, result, node);
    }
  }

 private:
  std::shared_ptr<const Task> new_attempt(std::vector<Part> parts) {
    const std::uint64_t size = parts.back().pack_end();
    auto pack = std::make_unique<NewPack>(archive_, store_.key().packs, scheme_,
                                          sealing_.segment_size, size, caller().cleanups);
    if (on_workers()) {
      pack->create_for_workers(context().shared_group());
    }
    const std::string file = path_for_nodes(pack->temporary_path());
    const KeyedHeader& header = (attempts_[file] = std::move(pack))->header();
    return new_task(scheme_, header.file_key,
                    {Operation::seal, file, header.bytes, size, path_for_nodes(tree_.directory()),
                     std::move(parts)});
  }

  void take_sealed(Assignment assignment, const Result& first, std::size_t node) {
    Result result = first;
    if (is_in_doubt(first)) {
      attempts_.erase(pack_in(assignment).file);
      assignment.task = again(assignment);
      result = do_again_here(*assignment.task, first, node);
    }
    const Task& task = *assignment.task;
    count_as_done(task);
    bytes_read_ += task.size();
    note_failed_sources(assignment, result);
    if (!rechecks_whole_packs()) {
      accept(assignment);
      return;
    }
    const std::uint64_t id = next_id_++;
    entries_[id] = std::move(entries_.extract(assignment.id).mapped());
    Pack comparison = pack_in(assignment);
    comparison.operation = Operation::compare;
    checks_.push_back({.id = id,
                       .task = new_task(task.scheme, task.key, std::move(comparison)),
                       .checked_node = node});
  }

  void take_compared(const Assignment& assignment, const Result& first, std::size_t node) {
    const Result result = is_in_doubt(first) ? do_again_here(*assignment.task, first, node) : first;
    note_failed_sources(assignment, result);
    for (const Fault& fault : result.faults) {
      if (!failures_.has(path_at(assignment, fault.offset))) {
        throw Error(Failure::workers,
                    fmt::format("{} seals wrongly: {}",
                                pool().nodes()[*assignment.checked_node].name, fault.cause),
                    "take it out of the cluster and check its hardware and its mount");
      }
    }
    accept(assignment);
  }

  const std::string& path_at(const Assignment& assignment, std::uint64_t pack_offset) const {
    const std::vector<Part>& parts = pack_in(assignment).parts;
    const auto part = std::ranges::upper_bound(parts, pack_offset, {}, &Part::pack_end);
    return revision_.index.entries[entries_.at(assignment.id)[part - parts.begin()]].path;
  }

  void note_failed_sources(const Assignment& assignment, const Result& result) {
    for (const Fault& fault : result.faults) {
      if (fault.kind == Fault::Kind::source) {
        failures_.add(path_at(assignment, fault.offset), fault.cause);
      }
    }
  }

  // Workers go by size and modification time alone.
  void check_unchanged(const IndexEntry& entry) {
    if (const auto now = tree_.status_of(entry.path); !now || stamp_of(*now) != entry.stamp()) {
      throw changed_while_read(tree_.name_of(entry.path));
    }
  }

  // The files of a directory come together, so one look in the index serves them all.
  std::uint64_t origin_of(const IndexEntry& file) {
    const std::string_view holder =
        file.inode() != 0 ? std::string_view(file.path) : split_last_name(file.path).first;
    if (!last_origin_ || last_origin_->first != holder) {
      last_origin_.emplace(holder, revision_.index.origin_of(file));
    }
    return last_origin_->second;
  }

  void accept(const Assignment& assignment) {
    const Pack& pack = pack_in(assignment);
    const std::vector<std::size_t> entries = std::move(entries_.extract(assignment.id).mapped());
    std::deque<IndexEntry> files;
    std::shared_ptr<const Extras> origin;
    for (std::size_t at = 0; at < entries.size(); ++at) {
      IndexEntry& entry = revision_.index.entries[entries[at]];
      const bool starts_file = at == 0 || entries[at - 1] != entries[at];
      if (starts_file && on_workers()) {
        failures_.attempt(entry.path, [&] { check_unchanged(entry); });
      }
      if (failures_.has(entry.path)) {
        continue;
      }
      if (starts_file) {
        files.push_back({entry.path, entry.mode, entry.owner, entry.group, 0, entry.size,
                         entry.modified, entry.changed_nanoseconds});
        files.back().set_extras({.inode = origin_of(entry)}, origin);
      }
      const Part& part = pack.parts[at];
      count_file_if(part.offset + part.length == entry.size);
      files.back().extents.push_back({{part.offset, part.length}, 0, part.pack_offset});
      entry.extents.push_back(
          {{part.offset, part.length}, revision_.index.packs.size(), part.pack_offset});
    }
    std::unique_ptr<NewPack> finished = std::move(attempts_.extract(pack.file).mapped());
    if (!files.empty()) {
      revision_.index.packs.push_back(finished->stored());
      journal_.record(std::move(finished), std::move(files));
    }
  }

  Tree& tree_;
  Revision& revision_;
  const Store& store_;
  const Sealing& sealing_;
  Scheme scheme_{sealing_.scheme};
  fs::path archive_ = real_path_of(store_.path());
  FileFailures& failures_ = tree_.failures();
  Planner planner_{tree_, revision_, threads_of(pool())};
  Journal journal_{store_, caller()};
  std::uint64_t next_id_ = 0;
  std::uint64_t bytes_read_ = 0;
  // For each task that is out, the entry of each part.
  std::map<std::uint64_t, std::vector<std::size_t>> entries_;
  // By their file. Those that came second stay, since a slow worker may not yet have opened them.
  std::map<std::string, std::unique_ptr<NewPack>> attempts_;
  std::deque<Assignment> checks_;
  std::optional<std::pair<std::string, std::uint64_t>> last_origin_;
};

}  // namespace

JobStats pack_changes(Tree& tree, Revision& revision, const Store& store, const Sealing& sealing,
                      const ArchiveContext& context) {
  return Packing(tree, revision, store, sealing, context).run();
}

}  // namespace counterchain
