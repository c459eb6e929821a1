#include <algorithm>

#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/rewriting.hpp"
#include "coordinator/archive/selection.hpp"
#include "coordinator/archive/upkeep.hpp"
#include "coordinator/io/naming.hpp"

namespace counterchain {
namespace {

// Returns why the newest of those that do not open does not.
std::optional<Error> open_all_keys(Store& store) {
  KeyRing& keys = store.keys();
  if (store.has_format_one()) {
    keys.format_one();
  }
  std::optional<Error> problem;
  const std::vector<KeyFileName>& names = keys.files().all;
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    try {
      keys.open(*name);
    } catch (const Error& error) {
      problem = problem.value_or(error);
    }
  }
  if (keys.opened().empty()) {
    throw problem.value_or(
        Error(Failure::damaged, store.path().string() + " has lost all its keys"));
  }
  return problem;
}

// Passphrases cannot be compared, so a new one is a new reader.
bool admits_a_reader(const KeyRing& keys, const Credentials& new_keys) {
  return new_keys.passphrase || std::ranges::any_of(keys.opened(), [&](const KeyFile* file) {
           return !lacking_in(header_in(file->header.bytes).slots, slots_for(new_keys)).empty();
         });
}

Needs needs_of_all(Store& store) {
  try {
    return needs_of(store, store.snapshots().all);
  } catch (const Error& error) {
    throw Error(
        error.failure(), error.cause_phrase(),
        {"the keys are as they were; if a rekey was cut off, repeat it with its new key, and "
         "if a snapshot is lost, drop it with {}",
         Subcommand{"prune", {{"snapshot", "ID"}}}});
  }
}

// A new reader gets the keys of whole packs, and is to find in them only what the snapshots have.
JobStats clear_unnamed_bytes(Store& store, Needs& needs, const ArchiveContext& context) {
  std::vector<const Needs::OfPack*> packs;
  for (const auto& [name, own] : needs.packs) {
    if (own.dead_bytes() != 0 && is_there(path_of(own.pack, store.path()))) {
      packs.push_back(&own);
    }
  }
  mend_snapshots(store, needs.snapshots);
  Rewritten rewritten;
  copy_live_bytes(store, plan_merges(store, packs, std::nullopt, rewritten.problems), std::nullopt,
                  context, rewritten);
  if (!rewritten.problems.empty()) {
    throw Error(
        Failure::damaged,
        "cannot clear dropped data away before a new reader is let in: " + rewritten.problems[0],
        {"the keys are as they were; {} names the snapshots to mend or drop",
         Subcommand{"verify"}});
  }
  move_cells(store, rewritten, needs);
  store.require_sole_writer();
  remove_records(store.path(), records_in(store.path()));
  std::set<std::string> names;
  for (const auto& [name, own] : needs.packs) {
    names.insert(name);
  }
  remove_other_packs(store, names);
  sync_path(store.path() / packs_name);
  return rewritten.stats;
}

std::set<RunId> runs_with_keys(const KeyRing& keys) {
  std::set<RunId> runs;
  for (const KeyFile* file : keys.opened()) {
    for (const auto& [run, key] : file->runs) {
      runs.insert(run);
    }
  }
  return runs;
}

}  // namespace

ArchiveOutcome rekey_archive(const fs::path& archive, const Access& access,
                             const Credentials& new_keys,
                             const std::function<void(const std::vector<KeySlot>&)>& approve,
                             const ArchiveContext& context) {
  const Caller& caller = context.caller;
  context.require_shared(archive);
  Store store(require_committed(archive), Store::Use::writing, access, caller);
  KeyRing& keys = store.keys();
  require_snapshots(store);
  const std::optional<Error> unopened = open_all_keys(store);
  const bool admits = admits_a_reader(keys, new_keys);
  // A file that does not open may go only if no snapshot needs it.
  std::optional<Needs> needs =
      admits || unopened ? std::optional(needs_of_all(store)) : std::nullopt;
  if (needs && unopened && !std::ranges::includes(runs_with_keys(keys), needs->runs())) {
    throw Error(*unopened);
  }
  if (!access.trust_archive && !store.has_proven_snapshot()) {
    throw Error(Failure::wrong_key,
                archive.string() +
                    " was sealed to your public key, so anyone who has that could have made it",
                {"if that can only have been you, use {}", Setting{"trust-archive"}});
  }
  approve(header_in(keys.opened().back()->header.bytes).slots);
  const KeyedHeader header = key_file_header(new_keys, caller);

  prepare_for_writing(store);
  open_all_keys(store);
  if (store.has_format_one()) {
    // It has failed to become a snapshot, so the old keys would go on opening it.
    store.open(format_one_id);
  }
  ArchiveOutcome outcome;
  std::set<RunId> runs = runs_with_keys(keys);
  if (admits && needs) {
    outcome.stats = clear_unnamed_bytes(store, *needs, context);
    std::erase_if(runs, [needed = needs->runs()](RunId run) { return !needed.contains(run); });
  }
  std::vector<RunKey> bundle;
  bundle.reserve(runs.size());
  for (const RunId run : runs) {
    bundle.push_back(keys.key_of(run));
  }
  store.require_sole_writer();
  write_key_file(KeyFileName{store.next_id(), true}.path_in(archive), header, bundle, caller);
  for (const KeyFileName& name : keys.files().all) {
    remove_both(name.path_in(archive));
  }
  sync_path(archive / keys_name);
  return outcome;
}

}  // namespace counterchain
