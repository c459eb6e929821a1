#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/format/header/user_key.hpp"

namespace counterchain {

inline constexpr std::size_t file_key_size = 32;
inline constexpr std::size_t max_key_slots = 256;

inline constexpr std::string_view key_slot = "key";
inline constexpr std::string_view recipient_slot = "recipient";
inline constexpr std::string_view passphrase_slot = "passphrase";

struct Argon2Cost {
  std::uint32_t memory_kib = 256 * 1024;
  std::uint32_t passes = 3;
};

// The file key, wrapped for one way of opening the file.
struct KeySlot {
  std::string kind;
  Bytes wrapped_key;
  Bytes fingerprint{};
  Bytes salt{};
  Argon2Cost cost{0, 0};
};

// What a user offers to seal or open a file with.
struct Credentials {
  std::vector<UserKey> keys{};
  // For sealing only.
  std::vector<PublicKey> recipients{};
  // Called at most once, and only when it is needed.
  std::function<Secret()> passphrase{};
  Argon2Cost cost{};
  // For many files with one salt: that of a new slot, and what stands in for argon2_key().
  Bytes salt{};
  std::function<Secret(const KeySlot&)> known_argon2_key{};
};

// An engine's job, whose pulse goes on while Argon2 runs.
struct Caller;
const Caller& no_caller();

// The key that a passphrase slot is wrapped under. It asks only if the slot's cost is sound.
Secret argon2_key(const std::function<Secret()>& ask, const KeySlot& slot, const Caller& caller);

std::vector<KeySlot> wrap_file_key(const Secret& file_key, const Credentials& credentials,
                                   const Caller& caller = no_caller());

// Throws Failure::wrong_key, saying what the file wants and what was given.
Secret unwrap_file_key(const std::vector<KeySlot>& slots, const Credentials& credentials,
                       const Caller& caller = no_caller());

// Such as "key 0123456789abcdef".
std::string describe(const KeySlot& slot);

}  // namespace counterchain
