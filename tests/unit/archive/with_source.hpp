#pragma once

#include <fcntl.h>

#include "common/task/execute.hpp"
#include "coordinator/archive/cell_reader.hpp"
#include "coordinator/archive/planner.hpp"
#include "coordinator/archive/scan.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {

// The steps of a run, one at a time, so that a test can change the source between them.
class WithSource : public WithBox {
 protected:
  WithSource() { make_directory(box / packs_name); }

  // Compares the source with `last`.
  void look(ScanRules rules = {}, std::deque<IndexEntry> recorded = {}) {
    rules.archive = box;
    tree.emplace(source, caller);
    revision = scan(*tree, last, std::move(recorded), rules);
    intake.emplace(*tree, revision, true);
    planner.emplace(*intake, revision, 2, std::nullopt, caller);
    bytes_stored = 0;
  }

  Strings to_read() const {
    Strings paths;
    for (const Revision::Change& change : revision.to_read) {
      paths.push_back(revision.index.entries[change.entry].path);
    }
    return paths;
  }

  // Runs the plan's task, and hands its result to the intake. Returns what would be recorded.
  std::deque<IndexEntry> seal(const PackPlan& plan) {
    NewPack pack(box, key_, {}, default_segment_size, nullptr);
    const NodeRoot root{"/", false, [](std::uint64_t /*bytes*/) {}};
    const Result result =
        execute({.key = pack.header().file_key,
                 .work = Pack{.file = fs::weakly_canonical(pack.temporary_path()).relative_path(),
                              .header = pack.header().bytes,
                              .tree = tree->directory().relative_path(),
                              .parts = plan.parts,
                              .print_keys = last.print_keys,
                              .root = &root}});
    for (const Fault& fault : result.faults) {
      intake->note_failure(plan.stretches.at(fault.offset).change, fault.cause, fault.code);
    }
    for (const Sighting& found : result.sightings) {
      intake->take_sighting(plan.stretches.at(found.number), found);
    }
    Intake::Place place{static_cast<std::uint32_t>(revision.index.packs.size()), 0};
    std::deque<IndexEntry> recorded;
    for (std::span<const CellResult> rest = result.cells; const Stretch& stretch : plan.stretches) {
      recorded.push_back(intake->take(stretch, rest.first(stretch.count), place));
      rest = rest.subspan(stretch.count);
    }
    bytes_stored += place.offset;
    if (result.stored_size != 0) {
      pack.take_sizes(result);
      fs::rename(pack.temporary_path(), path_of(pack.stored(), box));
      revision.index.packs.push_back(pack.stored());
    }
    return recorded;
  }

  // Seals all that is left, and makes the result `last`. `meanwhile` comes between each plan and
  // its task, and is given their number.
  std::vector<PackPlan> finish(const std::function<void(std::size_t)>& meanwhile = [](std::size_t) {
  }) {
    std::vector<PackPlan> plans;
    for (PackPlan plan = planner->next(); !plan.parts.empty(); plan = planner->next()) {
      meanwhile(plans.size());
      seal(plans.emplace_back(std::move(plan)));
    }
    for (const Revision::Change& change : revision.to_read) {
      IndexEntry& entry = revision.index.entries[change.entry];
      if (takes_files_for_old && change.outcome == Revision::Outcome::stored) {
        entry.changed_nanoseconds = nanoseconds_of(tree->status_of(entry.path).value().st_ctim);
      }
    }
    revision.settle(tree->failures());
    last = revision.index;
    return plans;
  }

  // Returns the paths that are stored afterwards.
  Strings update(const ScanRules& rules = {}) {
    look(rules);
    finish();
    return paths_of(last.entries);
  }

  // From the packs that `last` names.
  std::string stored_text_of(std::string_view path) {
    const IndexEntry& file = entry_in(last, path);
    Bytes bytes(file.size);
    CellReader([&](std::uint32_t pack) {
      return open_pack_with(key_.packs, last.packs.at(pack), box);
    }).read(file, 0, bytes);
    return std::string(text_of(bytes));
  }

  void write_into(const std::string& path, std::uint64_t offset, std::string_view text) const {
    File::open(source / path, O_WRONLY).write(bytes_of(text), offset);
  }

  bool shows_holes() const {
    put(scratch / "probe", "");
    fs::resize_file(scratch / "probe", mebibyte);
    return data_in(File::open(scratch / "probe", O_RDONLY), mebibyte).empty();
  }

  std::string cause_for(const std::string& path) { return tree->failures().causes().at(path); }

  // Otherwise each run reads them all again, since no test waits for a minute.
  bool takes_files_for_old = true;
  Index last{{.print_keys = Secret::random(print_keys_size)}};
  std::optional<Tree> tree;
  Revision revision;
  std::optional<Intake> intake;
  std::optional<Planner> planner;
  // Since the last look().
  std::uint64_t bytes_stored = 0;

 private:
  RunKey key_;
};

}  // namespace counterchain::test
