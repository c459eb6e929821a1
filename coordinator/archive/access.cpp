#include "coordinator/archive/access.hpp"

#include <algorithm>
#include "common/base/error.hpp"
#include "coordinator/archive/failures.hpp"

namespace counterchain {

std::vector<KeySlot> slots_for(const Credentials& credentials) {
  std::vector<KeySlot> slots;
  slots.reserve(credentials.keys.size() + credentials.recipients.size() + 1);
  for (const UserKey& key : credentials.keys) {
    slots.push_back({std::string(key_slot), {}, fingerprint_of(key.public_key())});
  }
  for (const PublicKey& key : credentials.recipients) {
    slots.push_back({std::string(recipient_slot), {}, fingerprint_of(key)});
  }
  if (credentials.passphrase) {
    slots.push_back({std::string(passphrase_slot), {}});
  }
  return slots;
}

std::vector<KeySlot> lacking_in(const std::vector<KeySlot>& others, std::vector<KeySlot> slots) {
  std::erase_if(slots, [&](const KeySlot& slot) {
    return std::ranges::count(others, slot.fingerprint, &KeySlot::fingerprint) != 0;
  });
  return slots;
}

Unlocker::Unlocker(const Access& access, const Caller& caller)
    : access_(access), caller_(caller), own_slots_(slots_for(access.credentials)) {
  access_.credentials.known_argon2_key = std::bind_front(&Unlocker::argon2_key_for, this);
}

Secret Unlocker::argon2_key_for(const KeySlot& slot) {
  const std::tuple settings(slot.salt, slot.cost.memory_kib, slot.cost.passes);
  if (const auto known = argon2_keys_.find(settings); known != argon2_keys_.end()) {
    return known->second;
  }
  // An archive has one, or two during a rekey. Planted files could otherwise take hours.
  if (constexpr std::size_t most_salts = 4; argon2_keys_.size() == most_salts) {
    throw Error(Failure::wrong_key,
                "the archive's key files have more than 4 salts, and the passphrase is tried with "
                "no more",
                "no run makes so many, so remove the files under keys/ that are not yours");
  }
  return argon2_keys_[settings] = argon2_key(access_.credentials.passphrase, slot, caller_);
}

bool Unlocker::may_prove(const std::vector<KeySlot>& slots) const {
  return std::ranges::any_of(slots, [&](const KeySlot& slot) {
    return slot.kind != recipient_slot && std::ranges::any_of(own_slots_, [&](const KeySlot& own) {
             return own.kind == slot.kind && own.fingerprint == slot.fingerprint;
           });
  });
}

// Anyone can add a slot that only looks like a proof, so it has to open the file.
Unlocker::Unlocked Unlocker::unlock(const StoredHeader& stored, const std::string& name) const {
  const auto through = [&](const std::vector<KeySlot>& slots, const Credentials& credentials) {
    KeyedHeader header{stored.bytes, unwrap_file_key(slots, credentials, caller_)};
    container_of(header);
    return header;
  };
  if (may_prove(stored.header.slots)) {
    std::vector<KeySlot> proving = stored.header.slots;
    std::erase_if(proving, [](const KeySlot& slot) { return slot.kind == recipient_slot; });
    try {
      return {through(proving, access_.credentials), true};
    } catch (const Error& error) {
      if (error.failure() != Failure::wrong_key || access_.credentials.keys.empty()) {
        throw;
      }
    }
  }
  KeyedHeader header = through(stored.header.slots, access_.credentials);
  if (access_.no_recipient_slots) {
    throw Error(Failure::wrong_key,
                name + " was sealed to your public key, so anyone who has that could have made it",
                {"{} rules that out", Setting{"no-recipient-slots"}});
  }
  return {std::move(header), false};
}

bool Unlocker::knows_passphrase_of(const std::vector<KeySlot>& slots) const {
  return access_.credentials.passphrase &&
         std::ranges::count(slots, passphrase_slot, &KeySlot::kind) != 0 &&
         or_nothing([&] { return std::optional(for_sealing_beside(slots)); }).has_value();
}

bool Unlocker::is_among(const std::vector<KeySlot>& slots) const {
  return lacking_in(slots, own_slots_).empty() &&
         (!access_.credentials.passphrase || knows_passphrase_of(slots));
}

Credentials Unlocker::for_sealing_beside(const std::vector<KeySlot>& slots) const {
  Credentials credentials = access_.credentials;
  const auto slot = std::ranges::find(slots, passphrase_slot, &KeySlot::kind);
  if (slot == slots.end() || !credentials.passphrase) {
    return credentials;
  }
  // Only someone who knows the passphrase can have made a slot that it opens.
  unwrap_file_key(
      {*slot},
      {.passphrase = credentials.passphrase, .known_argon2_key = credentials.known_argon2_key},
      caller_);
  if (slot->cost.memory_kib >= credentials.cost.memory_kib &&
      slot->cost.passes >= credentials.cost.passes) {
    credentials.salt = slot->salt;
    credentials.cost = slot->cost;
  }
  return credentials;
}

}  // namespace counterchain
