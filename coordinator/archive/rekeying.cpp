#include <algorithm>

#include <ranges>
#include "common/base/naming.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/rewriting.hpp"
#include "coordinator/archive/selection.hpp"
#include "coordinator/archive/upkeep.hpp"

namespace counterchain {
namespace {

// Returns why the newest of those that do not open does not.
std::optional<Error> open_all_keys(Store& store) {
  KeyRing& keys = store.keys();
  if (store.has_format_one()) {
    keys.format_one();
  }
  std::optional<Error> problem;
  for (const KeyFileName& name : std::views::reverse(keys.files().all)) {
    try {
      keys.open(name);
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
           return !lacking_in(file->slots(), slots_for(new_keys)).empty();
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
        {"the keys are as they were; {} names the snapshots to repair or drop",
         Subcommand{"verify"}});
  }
  move_cells(store, rewritten, needs);
  store.require_sole_writer();
  remove_records(store, records_in(store.path()));
  remove_other_packs(store, needs.pack_names());
  sync_path(store.path() / packs_name);
  return rewritten.stats;
}

// The key files that one set of keys opens.
struct Circle {
  std::vector<KeySlot> slots;
  std::set<RunId> runs{};
};

// One passphrase has one salt, unless its cost was raised.
bool have_same_readers(const std::vector<KeySlot>& one, const std::vector<KeySlot>& other,
                       const Unlocker& unlocker) {
  const auto salt_in = [](const std::vector<KeySlot>& slots) {
    const auto slot = std::ranges::find(slots, passphrase_slot, &KeySlot::kind);
    return slot == slots.end() ? Bytes() : slot->salt;
  };
  return have_same_keys(one, other) &&
         (salt_in(one) == salt_in(other) ||
          (unlocker.knows_passphrase_of(one) && unlocker.knows_passphrase_of(other)));
}

bool are_same(const RunKey& one, const RunKey& other) {
  return one.snapshot == other.snapshot && one.packs == other.packs;
}

// That of the newest file first. A file that only claims a run gives its circle none.
std::vector<Circle> circles_of(KeyRing& keys) {
  std::vector<Circle> circles;
  const std::vector<const KeyFile*> files = keys.opened();
  for (std::size_t at = files.size(); at-- != 0;) {
    const std::vector<KeySlot> slots = files[at]->slots();
    auto circle = std::ranges::find_if(circles, [&](const Circle& each) {
      return have_same_readers(each.slots, slots, keys.unlocker());
    });
    if (circle == circles.end()) {
      circle = circles.insert(circles.end(), {slots});
    }
    for (const auto& [run, key] : files[at]->runs) {
      if (are_same(key, keys.key_of(run))) {
        circle->runs.insert(run);
      }
    }
  }
  return circles;
}

// A run from another archive would otherwise be opened to this one's readers, with no word of it.
Circle circle_with(const std::set<RunId>& runs, const std::vector<Circle>& circles,
                   const std::optional<Error>& unopened) {
  std::set<RunId> known;
  for (const Circle& circle : circles) {
    known.insert(circle.runs.begin(), circle.runs.end());
  }
  // A file that does not open may go only if no snapshot needs it.
  if (unopened && !std::ranges::includes(known, runs)) {
    throw Error(*unopened);
  }
  std::erase_if(known, [&](RunId run) { return !runs.contains(run); });
  for (const Circle& circle : circles) {
    if (std::ranges::includes(circle.runs, known)) {
      return {circle.slots, known};
    }
  }
  const RunId stranger =
      *std::ranges::find_if(known, [&](RunId run) { return !circles[0].runs.contains(run); });
  throw Error(
      Failure::usage,
      fmt::format("run {} is sealed to other keys than the newest run is, so one of them is "
                  "not of this archive",
                  stranger.text()),
      {"{} shows the slots of each file under keys/; drop what is not yours with {}",
       Subcommand{"inspect"}, Subcommand{"prune", {{"snapshot", "ID"}}}});
}

// The files that are about to go may be the only ones with a run's true key.
void require_one_key_for(const std::set<RunId>& runs, KeyRing& keys) {
  for (const KeyFile* file : keys.opened()) {
    for (const auto& [run, key] : file->runs) {
      const RunKey* chosen = runs.contains(run) ? &keys.key_of(run) : &key;
      if ((key.is_proven || !chosen->is_proven) && !are_same(key, *chosen)) {
        throw Error(Failure::damaged,
                    fmt::format("{} and {} give different keys for run {}", file->path.string(),
                                keys.holder_of(run).path.string(), run.text()),
                    "the keys are as they were; remove the one that is not yours, and its copy");
      }
    }
  }
}

void warn_of_lost_proofs(const KeyRing& keys, const Caller& caller) {
  if (std::ranges::any_of(keys.opened(), [&](const KeyFile* file) {
        const std::vector<KeySlot> slots = file->slots();
        return !keys.unlocker().may_prove(slots) &&
               std::ranges::count(slots, recipient_slot, &KeySlot::kind) != std::ssize(slots);
      })) {
    caller.tell(Notice::warning,
                {"snapshots that your key opens only as a recipient become unproven for all keys, "
                 "so later commands may need {}",
                 Setting{"trust-archive"}});
  }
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
  finish_rewriting(store);
  const bool admits = admits_a_reader(keys, new_keys);
  const std::vector<Circle> circles = circles_of(keys);
  const bool keeps_all = !admits && !unopened && circles.size() == 1;
  Needs needs = keeps_all ? Needs() : needs_of_all(store);
  const Circle circle = keeps_all ? circles[0] : circle_with(needs.runs(), circles, unopened);
  require_one_key_for(circle.runs, keys);
  if (!access.trust_archive && !store.has_proven_snapshot()) {
    throw Error(Failure::wrong_key,
                archive.string() +
                    " was sealed to your public key, so anyone who has that could have made it",
                trust_advice());
  }
  approve(circle.slots);
  warn_of_lost_proofs(keys, caller);
  const KeyedHeader header = key_file_header(new_keys, caller);

  // The old keys may open them.
  remove_temporary_files(store);
  prepare_for_writing(store);
  if (store.has_format_one()) {
    // It has failed to become a snapshot, so the old keys would go on opening it.
    store.open(format_one_id);
  }
  ArchiveOutcome outcome;
  if (admits) {
    outcome.stats = clear_unnamed_bytes(store, needs, context);
  }
  std::vector<RunKey> bundle;
  bundle.reserve(circle.runs.size());
  for (const RunId run : circle.runs) {
    bundle.push_back(keys.key_of(run));
  }
  store.require_sole_writer();
  write_key_file(KeyFileName{store.next_id(), true}.path_in(archive), header, bundle,
                 store.author());
  for (const KeyFileName& name : keys.files().all) {
    remove_with_twin(store, name.path_in(archive));
  }
  sync_path(archive / keys_name);
  return outcome;
}

}  // namespace counterchain
