#pragma once

#include "common/crypto/mode/scheme.hpp"

namespace counterchain {

// Whole raw messages, in memory and on the calling thread.

struct MessageSettings {
  Scheme scheme;
  ByteView key;
  ByteView iv;
  Padding padding = Padding::pkcs7;
  std::string_view kernel = auto_kernel;
};

// `message` has Scheme::message_size() bytes. To work in place, put the plaintext where the body
// goes, Sizes::head bytes into it.
void encrypt_message(const MessageSettings& settings, ByteView plaintext, MutableBytes message);
Bytes encrypt_message(const MessageSettings& settings, ByteView plaintext);

struct MessageToEncrypt {
  MessageSettings settings;
  ByteView plaintext;
  MutableBytes message;
};

// As encrypt_message() on each. They have one scheme and kernel, which may run them side by side.
void encrypt_messages(std::span<const MessageToEncrypt> messages);
// How many it takes to fill that kernel's lanes.
std::size_t messages_at_once(const Scheme& scheme, const Kernel& kernel);

// `out` has room for the body, and may be the body itself. Returns the plaintext's size. If it
// throws, `out` may hold plaintext that no tag has vouched for.
std::size_t decrypt_message(const MessageSettings& settings, ByteView message, MutableBytes out);
Bytes decrypt_message(const MessageSettings& settings, ByteView message);

}  // namespace counterchain
