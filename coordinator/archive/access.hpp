#pragma once

#include <map>

#include "common/base/caller.hpp"
#include "common/format/header/keyed_header.hpp"

namespace counterchain {

// How a user opens an archive.
struct Access {
  Credentials credentials;
  // As in Keys.
  bool no_recipient_slots = false;
  bool trust_archive = false;

  bool can_open() const { return !credentials.keys.empty() || credentials.passphrase; }
};

// What sealing to them would make, less the wrapped keys.
std::vector<KeySlot> slots_for(const Credentials& credentials);

// Those whose keys have no slot among the others. A key is the same whether it is given as a secret
// or as a .pub, and all passphrases count as one.
std::vector<KeySlot> lacking_in(const std::vector<KeySlot>& others, std::vector<KeySlot> slots);
inline bool have_same_keys(const std::vector<KeySlot>& one, const std::vector<KeySlot>& other) {
  return lacking_in(one, other).empty() && lacking_in(other, one).empty();
}

// Uses that access on any number of headers, with one run of Argon2 for each salt.
class Unlocker {
 public:
  Unlocker(const Access& access, const Caller& caller);
  Unlocker(const Unlocker&) = delete;
  Unlocker& operator=(const Unlocker&) = delete;
  ~Unlocker() = default;

  const Access& access() const { return access_; }

  struct Unlocked {
    KeyedHeader header;
    // Through a slot that a public key alone could not have made.
    bool is_proven;
  };
  Unlocked unlock(const StoredHeader& stored, const std::string& name) const;
  // By the labels of the slots alone.
  bool may_prove(const std::vector<KeySlot>& slots) const;

  // Whether the passphrase given opens that of those slots. It asks only if there are both.
  bool knows_passphrase_of(const std::vector<KeySlot>& slots) const;
  // Whether each of the keys given, and so whoever will read a new run, has one of those slots.
  bool is_among(const std::vector<KeySlot>& slots) const;

  // The keys given, for a new file beside one with those slots. It takes nothing from them but a
  // salt, and throws unless their passphrase is the one given.
  Credentials for_sealing_beside(const std::vector<KeySlot>& slots) const;

 private:
  Secret argon2_key_for(const KeySlot& slot);

  Access access_;
  const Caller& caller_;
  std::vector<KeySlot> own_slots_;
  std::map<std::tuple<Bytes, std::uint32_t, std::uint32_t>, Secret> argon2_keys_;
};

}  // namespace counterchain
