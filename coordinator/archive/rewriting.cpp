#include "coordinator/archive/rewriting.hpp"

#include <algorithm>

#include "common/base/naming.hpp"

namespace counterchain {
namespace {

// Its live bytes, as cells of its plaintext.
std::vector<Cell> live_cells_of(const Needs::OfPack& source) {
  std::vector<Cell> cells;
  for (const auto [start, end] : source.live.runs()) {
    for (std::uint32_t at = start; at < end; at += cells.back().length) {
      cells.push_back({at, std::min<std::uint32_t>(end - at, mebibyte)});
    }
  }
  return cells;
}

Error does_not_read_back(const Phrase& cause) {
  return {Failure::io,
          {"a new pack does not read back: {}", cause},
          "nothing has been deleted; check the storage, and run this again"};
}

class Copying final : public PackJob {
 public:
  Copying(Store& store, std::vector<Merge> merges, std::uint64_t bytes,
          const std::optional<RunKey>& fresh, const ArchiveContext& context, Rewritten& rewritten)
      : PackJob(store.path(), context, context.start(store.path(), 2 * bytes, 0)),
        store_(store),
        fresh_(fresh),
        rewritten_(rewritten),
        waiting_(std::move(merges)) {}

  void run() {
    rewritten_.stats = run_packs(true);
    rewritten_.stats.bytes = bytes_;
    sync_path(archive() / packs_name);
  }

  std::optional<Assignment> next() override {
    if (!checks_.empty()) {
      Assignment check = std::move(checks_.front());
      checks_.pop_front();
      return check;
    }
    if (waiting_.empty()) {
      return std::nullopt;
    }
    Merge& merge = out_[next_id_].merge = std::move(waiting_.back());
    waiting_.pop_back();
    return Assignment{next_id_++, new_attempt(merge)};
  }

  std::shared_ptr<const Task> again(const Assignment& assignment) override {
    return pack_in(*assignment.task).operation == Operation::seal
               ? new_attempt(out_.at(assignment.id).merge)
               : assignment.task;
  }

  void take(const Assignment& assignment, const Result& first, std::size_t node) override {
    store_.require_lease_lately();
    std::shared_ptr<const Task> task = assignment.task;
    Result result = first;
    if (is_in_doubt(first)) {
      if (pack_in(*task).operation == Operation::seal) {
        discard_attempt(*task);
      }
      task = again(assignment);
      result = do_again_here(*task, first, node);
    }
    count_as_done(*task);
    Out out = std::move(out_.extract(assignment.id).mapped());
    if (pack_in(*task).operation == Operation::seal) {
      take_copied(std::move(out), *task, result, node);
    } else if (result.faults.empty()) {
      accept(out);
    } else {
      throw does_not_read_back(result.faults[0].cause);
    }
  }

 private:
  struct Out {
    Merge merge;
    // Once it is in place. It goes again unless it reads back.
    StoredPack pack;
    Cleanup removal;
  };

  const RunKey& key_of(RunId run) {
    return fresh_ && fresh_->id == run ? *fresh_ : store_.keys().key_of(run);
  }

  std::shared_ptr<const Task> new_attempt(const Merge& merge) {
    Pack pack{.tree = path_for_nodes(archive() / packs_name),
              .print_keys = print_keys_,
              .size_wanted = max_pack_size + max_cell_size};
    for (const Needs::OfPack* source : merge.sources) {
      pack.parts.push_back({source->pack.name, live_cells_of(*source),
                            FileStamp{source->pack.stored_size},
                            store_.open_pack(source->pack)->header});
    }
    return sealing_task(key_of(merge.run), merge.settings, std::move(pack));
  }

  void take_copied(Out out, const Task& task, const Result& result, std::size_t node) {
    const std::unique_ptr<NewPack> made = finished_pack(task, result);
    if (!result.faults.empty()) {
      try_without_the_faulty(std::move(out.merge), result);
      return;
    }
    if (!made || made->stored().size != task.size()) {
      throw Error(Failure::workers, pool().nodes()[node].name + " has not copied all of a pack");
    }
    out.pack = made->stored();
    out.removal = Cleanup::remove(nullptr, path_of(out.pack, archive()));
    made->put_in_place();
    Pack comparison{.operation = Operation::compare, .parts = {{}}, .print_keys = print_keys_};
    for (std::uint32_t offset = 0; const CellResult& cell : result.cells) {
      comparison.parts[0].cells.push_back(
          {offset, cell.stored_length, cell.stored_length, 0, offset, cell.print});
      offset += cell.stored_length;
    }
    // The header is read back too.
    const std::unique_ptr<InnerFile> file = read_back(out);
    checks_.push_back(
        {.id = next_id_,
         .task = reading_task(*file, out.pack, std::move(comparison)),
         .checked_node = rechecks_whole_packs() ? std::optional(node) : std::nullopt});
    out_[next_id_++] = std::move(out);
  }

  std::unique_ptr<InnerFile> read_back(const Out& out) {
    try {
      return open_pack_with(key_of(out.pack.run).packs, out.pack, archive());
    } catch (const Error& error) {
      throw does_not_read_back(error.cause_phrase());
    }
  }

  void try_without_the_faulty(Merge merge, const Result& result) {
    for (const Fault& fault : result.faults) {
      merge.sources.at(fault.offset) = nullptr;
      rewritten_.problems.push_back(fault.cause);
    }
    std::erase(merge.sources, nullptr);
    if (!merge.sources.empty()) {
      waiting_.push_back(std::move(merge));
    }
  }

  void accept(Out& out) {
    std::uint32_t offset = 0;
    for (const Needs::OfPack* source : out.merge.sources) {
      Rewritten::Move& move = rewritten_.moves[source->pack.name] = {rewritten_.packs.size(), {}};
      for (const auto [start, end] : source->live.runs()) {
        move.starts.push_back(std::exchange(offset, offset + (end - start)));
      }
    }
    bytes_ += offset;
    rewritten_.packs.push_back(out.pack);
    out.removal.cancel();
  }

  Store& store_;
  const std::optional<RunKey>& fresh_;
  Rewritten& rewritten_;
  std::vector<Merge> waiting_;
  // By which a copy is compared with what was read for it.
  Secret print_keys_ = Secret::random(print_keys_size);
  std::uint64_t next_id_ = 0;
  std::map<std::uint64_t, Out> out_;
  std::deque<Assignment> checks_;
  std::uint64_t bytes_ = 0;
};

// In its twin alone.
void move_cells_of(Store& store, RunId id, const Rewritten& rewritten, const Needs& needs) {
  std::unique_ptr<IndexFile> from = store.open(id);
  IndexHead head = from->reader.head();
  struct Way {
    std::uint32_t number;
    const Rewritten::Move* move;
    const PackRanges* live;
  };
  std::vector<Way> ways;
  std::map<std::string, std::uint32_t> numbers;
  for (const StoredPack& old : std::exchange(head.packs, {})) {
    const auto found = rewritten.moves.find(old.name);
    const Rewritten::Move* move = found == rewritten.moves.end() ? nullptr : &found->second;
    const StoredPack& pack = move == nullptr ? old : rewritten.packs[move->pack];
    const auto [known, is_new] = numbers.try_emplace(pack.name, head.packs.size());
    if (is_new) {
      head.packs.push_back(pack);
    }
    ways.push_back({known->second, move, &needs.packs.at(old.name).live});
  }
  if (std::ranges::none_of(ways, &Way::move)) {
    return;
  }
  const auto text = [&](const WriteBytes& write) {
    IndexWriter to(head, from->reader.entry_count(), IndexKind::snapshot, write);
    while (std::optional<IndexEntry> entry = from->reader.next()) {
      for (Cell& cell : entry->cells) {
        const auto [number, move, live] = ways[cell.pack];
        if (move != nullptr) {
          const std::size_t run = live->run_with(cell).value_or(SIZE_MAX);
          cell.pack_offset += move->starts.at(run) - live->runs()[run].start;
        }
        cell.pack = number;
      }
      to.add(*entry);
    }
    to.flush();
    // Not every file system can replace a file that is open.
    from.reset();
  };
  // A host that has only public keys opens it through a slot that nobody else could make.
  write_over(twin_of(snapshot_path(store.path(), id)),
             renewed_header(header_in(from->header.bytes), from->header.file_key), compressed(text),
             store.author());
}

}  // namespace

std::vector<Merge> plan_merges(Store& store, const std::vector<const Needs::OfPack*>& packs,
                               std::optional<RunId> fresh, std::vector<std::string>& problems) {
  constexpr std::uint64_t merged_size = 32 * mebibyte;
  struct Filling {
    std::size_t merge = SIZE_MAX;
    std::uint64_t size = 0;
    std::size_t cells = 0;
  };
  std::map<std::tuple<RunId, std::string, unsigned, std::uint64_t>, Filling> open;
  std::vector<Merge> merges;
  for (const Needs::OfPack* own : packs) {
    store.caller().pulse();
    try {
      const Container container = store.open_pack(own->pack)->container;
      const std::size_t cells = live_cells_of(*own).size();
      if (!own->disputed_runs.empty() || cells == 0 || cells > max_cells_in_task) {
        throw Error(Failure::damaged, path_of(own->pack, store.path()).string() +
                                          " is named in a way that cannot be rewritten");
      }
      const RunId run = fresh.value_or(own->pack.run);
      Filling& filling = open[{run, container.scheme.description(), container.scheme.processes(),
                               container.segment_size}];
      if (filling.merge == SIZE_MAX || filling.size + own->live.size() > merged_size ||
          filling.cells + cells > max_cells_in_task ||
          merges[filling.merge].sources.size() == max_source_packs) {
        filling = {merges.size()};
        merges.push_back({run, {container.scheme.names(), container.segment_size}});
      }
      merges[filling.merge].sources.push_back(own);
      filling.size += own->live.size();
      filling.cells += cells;
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  std::erase_if(merges, [](const Merge& merge) {
    return merge.sources.size() == 1 && merge.sources[0]->dead_bytes() == 0;
  });
  return merges;
}

void copy_live_bytes(Store& store, std::vector<Merge> merges, const std::optional<RunKey>& fresh,
                     const ArchiveContext& context, Rewritten& rewritten) {
  std::uint64_t bytes = 0;
  for (const Merge& merge : merges) {
    for (const Needs::OfPack* source : merge.sources) {
      bytes += source->live.size();
    }
  }
  if (bytes != 0) {
    Copying(store, std::move(merges), bytes, fresh, context, rewritten).run();
  }
}

// So that a crash leaves nothing that names a missing pack, the new packs are in place by now. All
// twins are rewritten first, then the other copies, and only afterwards may the old packs go.
void move_cells(Store& store, const Rewritten& rewritten, Needs& needs) {
  if (rewritten.moves.empty()) {
    return;
  }
  // While only some snapshots are rewritten, the old packs and the new ones are all needed.
  for (const StoredPack& pack : rewritten.packs) {
    needs.packs.try_emplace(pack.name, pack);
  }
  store.require_sole_writer();
  for (const RunId id : needs.snapshots) {
    move_cells_of(store, id, rewritten, needs);
  }
  const fs::path mark = store.path() / rewritten_name;
  store.require_lease();
  create_file(mark).close();
  sync_path(store.path());
  for (const RunId id : needs.snapshots) {
    store.caller().pulse();
    mend_twin_of(twin_of(snapshot_path(store.path(), id)), store.author());
  }
  remove_files(store, {mark});
  std::erase_if(needs.packs,
                [&](const auto& each) { return rewritten.moves.contains(each.first); });
}

}  // namespace counterchain
