#pragma once

#include "coordinator/archive/access.hpp"
#include "coordinator/archive/layout.hpp"

namespace counterchain {

struct Author;

// A run's own keys. They are two, so that a worker, who learns a pack's file key, cannot make that
// pack's slot open a snapshot.
struct RunKey {
  RunId id;
  Secret snapshot = Secret::random(key_size_in_text);
  Secret packs = Secret::random(key_size_in_text);
  // It has only ever come through slots that a public key alone could not have made.
  bool is_proven = true;
};

// One that the user's keys have opened.
struct KeyFile {
  // The copy that was read.
  fs::path path;
  KeyedHeader header;
  std::map<RunId, RunKey> runs{};

  std::vector<KeySlot> slots() const { return header_in(header.bytes).slots; }
};

// What no file from `encrypt` has.
inline constexpr std::string_view key_file_purpose = "archive keys";

// The plaintext of a file that the user's keys open, and whether that proves it.
std::pair<Secret, Unlocker::Unlocked> unseal_keys(const fs::path& path, std::string_view purpose,
                                                  const Unlocker& unlocker);

KeyFile read_key_file(const fs::path& archive, const KeyFileName& name, const Unlocker& unlocker);

KeyedHeader key_file_header(const Credentials& credentials, const Caller& caller);
void write_key_file(const fs::path& path, const KeyedHeader& header,
                    const std::vector<RunKey>& runs, const Author& author);

}  // namespace counterchain
