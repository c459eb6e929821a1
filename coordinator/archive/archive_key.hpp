#pragma once

#include "common/format/header/keyed_header.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/index_text.hpp"
#include "coordinator/archive/paths.hpp"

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
  // Seals an index or a record of the journal, and returns its header.
  Bytes seal_index(const Index& content, IndexKind kind,
                   const std::function<void(std::uint64_t offset, ByteView)>& write) const;
};

// For a run that `writes`, a slot that a public key could have made needs the user's trust.
ArchiveKey open_archive_key(Bytes sealed, const std::string& name, const Access& access,
                            bool writes, const Caller& caller);

// An index, a record or a pack, open for reading at any offset.
struct InnerFile {
  // Uses `key` slots only, since anyone who had seen the public key could make another kind.
  InnerFile(const fs::path& path, const Secret& key);

  std::unique_ptr<Input> sealed;
  KeyedHeader header;
  Container container;
  std::unique_ptr<Input> plaintext;
};

}  // namespace counterchain
