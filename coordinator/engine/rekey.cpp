#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/engine/job_scope.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/job/plaintext.hpp"

namespace counterchain {
namespace {

// A key is the same whether it is given as a secret or as a .pub. Passphrases cannot be compared.
bool has_key_of(const std::vector<KeySlot>& slots, const KeySlot& slot) {
  return !slot.fingerprint.empty() &&
         std::ranges::count(slots, slot.fingerprint, &KeySlot::fingerprint) != 0;
}

std::string holders_of(const std::vector<KeySlot>& slots, std::string_view passphrase,
                       const std::function<bool(const KeySlot&)>& test) {
  std::set<std::string> holders;
  for (const KeySlot& slot : slots) {
    if (test(slot)) {
      holders.emplace(slot.kind == passphrase_slot ? passphrase : describe(slot));
    }
  }
  return holders.empty() ? "nobody" : fmt::to_string(fmt::join(holders, ", "));
}

// Throws if all new keys are public ones, and none is that of a key that the user has opened with.
void refuse_lockout(const Credentials& from, const Credentials& to, const std::string& name) {
  if (std::ranges::all_of(slots_for(to), [own = slots_for(from)](const KeySlot& slot) {
        return slot.kind == recipient_slot && !has_key_of(own, slot);
      })) {
    throw Error(
        Failure::usage,
        fmt::format("the new keys replace all the old ones, so yours would no longer open {}",
                    name),
        {"to keep your access, add your own key with {}; to give it up, use {}", Setting{"new-key"},
         Setting{"force"}});
  }
}

void tell_who_has_access(const std::vector<KeySlot>& old, const Credentials& to,
                         const Caller& caller) {
  const std::vector<KeySlot> fresh = slots_for(to);
  const auto was_there = std::bind_front(has_key_of, old);
  const auto stays = std::bind_front(has_key_of, fresh);
  caller.tell(Notice::info,
              "gains access: " + holders_of(fresh, "the new passphrase", std::not_fn(was_there)));
  caller.tell(Notice::info, "keeps access: " + holders_of(fresh, {}, was_there));
  caller.tell(Notice::info,
              "loses access: " + holders_of(old, "the old passphrase", std::not_fn(stays)));
}

Report rekey_job(JobScope& scope, const Source& source, const Sink& sink, const Keys& from,
                 const Keys& to, bool in_place) {
  const Credentials old_keys = scope.keys().credentials(from, KeyUse::opening);
  const Credentials new_keys = scope.keys().credentials(to, KeyUse::resealing);
  Input& input = scope.open(source);
  if (in_place && !S_ISREG(input.file()->status().st_mode)) {
    throw Error(Failure::usage, input.name() + " is not a regular file, so it cannot be replaced",
                {"use {}", Setting{"o", "FILE"}});
  }
  if (in_place && !to.force && input.file()->fresh_status().st_nlink > 1) {
    throw Error(Failure::usage,
                input.name() + " has other hard links, which the old keys would still open",
                {"remove them, or use {} to rekey this name alone", Setting{"force"}});
  }
  scope.open(sink, {.follows_input = true, .replaces_input = in_place});
  const Container old = unlock_input(input, from, old_keys, scope.caller());
  const std::vector<KeySlot> old_slots = header_in(old.header_bytes).slots;
  if (in_place && !to.force) {
    refuse_lockout(old_keys, new_keys, input.name());
  }
  const std::unique_ptr<Input> plaintext = plaintext_of(input, old, scope.caller());
  const std::optional<std::uint64_t> size = plaintext->size();
  const Container fresh = create_container(old.scheme, old.segment_size, new_keys, scope.caller());
  Report report = scope.finish(seal(fresh, scope.start(old.scheme, *plaintext, size)));
  tell_who_has_access(old_slots, new_keys, scope.caller());
  return report;
}

Report rekey_archive_job(JobScope& scope, const std::filesystem::path& archive, const Keys& from,
                         const Keys& to) {
  const Access access = scope.keys().access(from);
  const Credentials new_keys = scope.keys().credentials(to, KeyUse::resealing);
  std::vector<KeySlot> old_slots;
  const auto approve = [&](const std::vector<KeySlot>& slots) {
    old_slots = slots;
    if (!to.force) {
      refuse_lockout(access.credentials, new_keys, archive);
    }
  };
  ArchiveOutcome outcome =
      rekey_archive(archive, access, new_keys, approve, scope.archive_context());
  tell_who_has_access(old_slots, new_keys, scope.caller());
  return scope.finish(std::move(outcome));
}

}  // namespace

Report Engine::rekey(const Source& source, const Sink& sink, const Keys& from, const Keys& to,
                     const Control& control) {
  JobScope scope(*state_, control);
  if (names_an_archive(Hooks::path_of(source))) {
    throw Error(Failure::usage, "an archive is rekeyed in place, with no output",
                "to keep the old one, copy it first");
  }
  return rekey_job(scope, source, sink, from, to, false);
}

Report Engine::rekey(const std::filesystem::path& file, const Keys& from, const Keys& to,
                     const Control& control) {
  JobScope scope(*state_, control);
  return names_an_archive(file) ? rekey_archive_job(scope, file, from, to)
                                : rekey_job(scope, file, Sink::file(file, true), from, to, true);
}

}  // namespace counterchain
