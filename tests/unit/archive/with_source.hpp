#pragma once

#include "coordinator/archive/planner.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {

// The steps of a run, with packs that hold no data.
class WithSource : public WithBox {
 protected:
  // Compares the source with `last`.
  void look(const Archiving& archiving = {}, std::deque<IndexEntry> recorded = {}) {
    tree.emplace(source, caller);
    revision = scan(*tree, last, std::move(recorded), {box, archiving});
  }

  Strings to_read() const {
    Strings paths;
    for (const Revision::Change& change : revision.to_read) {
      paths.push_back(revision.index.entries[change.entry].path);
    }
    return paths;
  }

  // Plans the packs, and makes the result `last`.
  std::vector<PackPlan> finish(unsigned threads = 2) {
    Planner planner(*tree, revision, threads);
    std::vector<PackPlan> plans;
    for (PackPlan plan = planner.next(); !plan.parts.empty(); plan = planner.next()) {
      add_pack(plans.emplace_back(std::move(plan)));
    }
    revision.settle(tree->failures());
    last = revision.index;
    return plans;
  }

  // Returns the paths that are stored afterwards.
  Strings update(const Archiving& archiving = {}) {
    look(archiving);
    finish();
    return paths_of(last.entries);
  }

  std::string cause_for(const std::string& path) { return tree->failures().causes().at(path); }

  Index last;
  std::optional<Tree> tree;
  Revision revision;

 private:
  void add_pack(const PackPlan& plan) {
    Index& index = revision.index;
    for (std::size_t at = 0; at < plan.parts.size(); ++at) {
      const Part& part = plan.parts[at];
      index.entries[plan.entries[at]].extents.push_back(
          {{part.offset, part.length}, index.packs.size(), part.pack_offset});
    }
    index.packs.push_back({std::to_string(++packs_made_), plan.parts.back().pack_end(), 1});
    put(path_of(index.packs.back(), box), "x");
  }

  int packs_made_ = 0;
};

}  // namespace counterchain::test
