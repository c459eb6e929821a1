#include "coordinator/engine/key_change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "coordinator/archive/archive_key.hpp"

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

}  // namespace

KeyChange::KeyChange(std::vector<KeySlot> old_slots, const Credentials& from, const Credentials& to)
    : old_(std::move(old_slots)), own_(slots_for(from)), new_(slots_for(to)) {}

void KeyChange::refuse_lockout(const std::string& name) const {
  if (std::ranges::all_of(new_, [&](const KeySlot& slot) {
        return slot.kind == recipient_slot && !has_key_of(own_, slot);
      })) {
    throw Error(
        Failure::usage,
        fmt::format("the new keys replace all the old ones, so yours would no longer open {}",
                    name),
        {"to keep your access, add your own key with {}; to give it up, use {}", Setting{"new-key"},
         Setting{"force"}});
  }
}

void KeyChange::tell(const Caller& caller) const {
  const auto was_there = std::bind_front(has_key_of, old_);
  const auto stays = std::bind_front(has_key_of, new_);
  caller.tell(Notice::info,
              "gains access: " + holders_of(new_, "the new passphrase", std::not_fn(was_there)));
  caller.tell(Notice::info, "keeps access: " + holders_of(new_, {}, was_there));
  caller.tell(Notice::info,
              "loses access: " + holders_of(old_, "the old passphrase", std::not_fn(stays)));
}

}  // namespace counterchain
