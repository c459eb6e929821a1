#pragma once

#include <filesystem>

#include "common/container/keyed_header.hpp"
#include "coordinator/job/input.hpp"

namespace counterchain {

// How a user opens an archive.
struct Access {
  Credentials credentials;
  // If there is one, no `recipient` slot is used, and this is the hint for a user who needs one.
  std::string against_recipient_slots{};

  bool can_open() const { return !credentials.keys.empty() || credentials.passphrase; }
};

// What sealing to them would make, less the wrapped keys.
std::vector<KeySlot> slots_for(const Credentials& credentials);

// The archive's own two keys, which the users' keys open.
struct ArchiveKey {
  Secret index = Secret::random(key_size_in_text);
  Secret packs = Secret::random(key_size_in_text);
  // Counts the rekeys.
  std::uint64_t generation = 0;
  // Its file.
  Bytes sealed{};
  // It came through a slot that a public key alone could not have made.
  bool is_proven = true;

  // As the next generation.
  void seal_to(const Credentials& credentials, const Caller& caller);
  std::vector<KeySlot> slots() const;
  // Those of the credentials that have no slot in it, and whether it has slots for others.
  std::pair<std::vector<std::string>, bool> compare_slots(const Credentials& credentials) const;
  // For an index or a record of the journal.
  Container new_index() const;
};

// As much of a key's file as can be a key.
Bytes read_key_file(const std::filesystem::path& path);

ArchiveKey open_archive_key(Bytes sealed, const std::string& name, const Access& access,
                            const Caller& caller);

// An index, a record or a pack, open for reading at any offset.
struct InnerFile {
  // Uses `key` slots only, since anyone who had seen the public key could make another kind.
  InnerFile(const std::filesystem::path& path, const Secret& key);

  std::unique_ptr<Input> sealed;
  KeyedHeader header;
  Container container;
  std::unique_ptr<Input> plaintext;
};

}  // namespace counterchain
