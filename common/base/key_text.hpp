#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/base/secret.hpp"

namespace counterchain {

struct Caller;

// A key as one word of text: a prefix that names its kind, then 32 bytes and a checksum in hex.
// The checksum keeps a file from being sealed to a mistyped key, which nobody could open.

enum class KeyKind { secret, recipient, node_secret, node_public };

inline constexpr std::size_t key_size_in_text = 32;
using PublicKey = std::array<std::uint8_t, key_size_in_text>;

Secret key_to_text(KeyKind kind, ByteView key);
std::string public_key_to_text(KeyKind kind, const PublicKey& key);

// Errors start with `where`, say what kind of key was found instead, and never quote the text.
Secret key_from_text(KeyKind kind, std::string_view text, const std::string& where);
PublicKey public_key_from_text(KeyKind kind, std::string_view text, const std::string& where);

// Whether a key of any kind starts anywhere in the text.
bool holds_key_text(std::string_view text);

// A file of exactly one secret key.
Secret read_secret_key_file(KeyKind kind, const std::string& path);
// Likewise, from the bytes of the file with that name.
Secret secret_key_in(KeyKind kind, ByteView content, const std::string& path);

// Warns if other users can read the file.
void check_key_is_private(const std::string& path, const Caller& caller);
// Reads the file, with that warning.
Secret load_node_key(const std::string& path, const Caller& caller);

struct ListedKey {
  PublicKey key;
  // After it on its line, without the `#`.
  std::string comment;
};

// A file of any number of public keys, one a line.
std::vector<ListedKey> read_key_list(KeyKind kind, const std::string& path);
std::vector<PublicKey> read_public_key_file(KeyKind kind, const std::string& path);

// The X25519 public key of a secret one.
PublicKey public_key_of(ByteView x25519_secret);

}  // namespace counterchain
