#include "common/format/header/key_slots.hpp"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <cerrno>

#include "common/base/caller.hpp"
#include "common/base/error.hpp"
#include "common/base/host.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

constexpr Argon2Cost highest_cost{1024 * 1024, 10};
constexpr std::size_t nonce_size = crypto_secretbox_NONCEBYTES;
constexpr std::size_t secretbox_size = nonce_size + crypto_secretbox_MACBYTES + file_key_size;
constexpr std::size_t sealed_box_size = crypto_box_SEALBYTES + file_key_size;

Bytes wrap(const Secret& file_key, const Secret& wrapping_key) {
  Bytes box(secretbox_size);
  fill_random(MutableBytes(box).first(nonce_size));
  crypto_secretbox_easy(&box[nonce_size], file_key.view().data(), file_key_size, box.data(),
                        wrapping_key.view().data());
  return box;
}

std::optional<Secret> unwrap(const Bytes& box, const Secret& wrapping_key) {
  Secret file_key(file_key_size);
  if (box.size() != secretbox_size ||
      crypto_secretbox_open_easy(file_key.writable().data(), &box[nonce_size],
                                 box.size() - nonce_size, box.data(),
                                 wrapping_key.view().data()) != 0) {
    return std::nullopt;
  }
  return file_key;
}

Bytes wrap_for(const Secret& file_key, const PublicKey& recipient) {
  Bytes box(sealed_box_size);
  if (crypto_box_seal(box.data(), file_key.view().data(), file_key_size, recipient.data()) != 0) {
    throw Error(Failure::usage,
                "nothing can be sealed to the public key " + to_hex(fingerprint_of(recipient)));
  }
  return box;
}

std::optional<Secret> unwrap_as(const Bytes& box, const UserKey& key) {
  Secret file_key(file_key_size);
  if (box.size() != sealed_box_size ||
      crypto_box_seal_open(file_key.writable().data(), box.data(), box.size(),
                           key.public_key().data(), key.x25519_secret().view().data()) != 0) {
    return std::nullopt;
  }
  return file_key;
}

Secret argon2(const Secret& passphrase, const KeySlot& slot) {
  const auto [memory_kib, passes] = slot.cost;
  Secret key(crypto_secretbox_KEYBYTES);
  if (crypto_pwhash(key.writable().data(), key.size(),
                    reinterpret_cast<const char*>(passphrase.view().data()), passphrase.size(),
                    slot.salt.data(), passes, memory_kib * kibibyte,
                    crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw Error(
        Failure::usage,
        fmt::format("the passphrase needs {} MiB of memory, which is not free", memory_kib / 1024),
        limit_behind(ENOMEM));
  }
  return key;
}

Secret passphrase_key(const Credentials& credentials, const KeySlot& slot, const Caller& caller) {
  return credentials.known_argon2_key ? credentials.known_argon2_key(slot)
                                      : argon2_key(credentials.passphrase, slot, caller);
}

std::optional<Secret> try_key(const std::vector<KeySlot>& slots, const UserKey& key) {
  const Bytes fingerprint = fingerprint_of(key.public_key());
  for (const KeySlot& slot : slots) {
    if (slot.fingerprint != fingerprint || (slot.kind != key_slot && slot.kind != recipient_slot)) {
      continue;
    }
    if (auto file_key = slot.kind == key_slot ? unwrap(slot.wrapped_key, key.wrapping_key())
                                              : unwrap_as(slot.wrapped_key, key)) {
      return file_key;
    }
  }
  return std::nullopt;
}

Error wrong_key(const std::vector<KeySlot>& slots, const Credentials& credentials) {
  std::vector<std::string> wanted(slots.size());
  std::ranges::transform(slots, wanted.begin(), describe);
  std::vector<std::string> given;
  given.reserve(credentials.keys.size() + 1);
  for (const UserKey& key : credentials.keys) {
    given.push_back("key " + to_hex(fingerprint_of(key.public_key())));
  }
  if (credentials.passphrase) {
    given.emplace_back("a passphrase");
  }
  const bool tried_passphrase =
      credentials.passphrase && std::ranges::count(slots, passphrase_slot, &KeySlot::kind) != 0;
  return {Failure::wrong_key,
          tried_passphrase ? "wrong passphrase: no key given opens this file"
                           : "wrong key: no key given opens this file",
          fmt::format("it opens with: {}; you gave: {}{}", fmt::join(wanted, ", "),
                      fmt::join(given, ", "),
                      tried_passphrase ? "; spaces at either end count, and so do accents, which "
                                         "Unicode can encode in two ways"
                                       : "")};
}

}  // namespace

const Caller& no_caller() {
  // Never freed, like ciphers().
  static const Caller& none = *new Caller;
  return none;
}

Secret argon2_key(const std::function<Secret()>& ask, const KeySlot& slot, const Caller& caller) {
  const auto [memory_kib, passes] = slot.cost;
  if (memory_kib > highest_cost.memory_kib || passes > highest_cost.passes) {
    throw Error(
        Failure::usage,
        fmt::format(
            "the passphrase slot asks for {} MiB and {} passes, and the limits are {} and {}",
            memory_kib / 1024, passes, highest_cost.memory_kib / 1024, highest_cost.passes));
  }
  if (slot.salt.size() != crypto_pwhash_SALTBYTES || passes == 0 ||
      memory_kib * kibibyte < crypto_pwhash_MEMLIMIT_MIN) {
    throw Error(Failure::damaged, "the passphrase slot is malformed");
  }
  return caller.result_of([slot, passphrase = ask()] { return argon2(passphrase, slot); });
}

std::vector<KeySlot> wrap_file_key(const Secret& file_key, const Credentials& credentials,
                                   const Caller& caller) {
  require_sodium();
  const std::size_t count =
      credentials.keys.size() + credentials.recipients.size() + (credentials.passphrase ? 1 : 0);
  if (count == 0 || count > max_key_slots) {
    throw Error(Failure::usage,
                fmt::format("a sealed file takes 1 to {} keys, not {}", max_key_slots, count));
  }
  std::vector<KeySlot> slots;
  slots.reserve(count);
  for (const UserKey& key : credentials.keys) {
    slots.push_back({std::string(key_slot), wrap(file_key, key.wrapping_key()),
                     fingerprint_of(key.public_key())});
  }
  for (const PublicKey& recipient : credentials.recipients) {
    slots.push_back(
        {std::string(recipient_slot), wrap_for(file_key, recipient), fingerprint_of(recipient)});
  }
  if (credentials.passphrase) {
    KeySlot slot{
        .kind = std::string(passphrase_slot), .salt = credentials.salt, .cost = credentials.cost};
    if (slot.salt.empty()) {
      slot.salt.resize(crypto_pwhash_SALTBYTES);
      fill_random(slot.salt);
    }
    slot.wrapped_key = wrap(file_key, passphrase_key(credentials, slot, caller));
    slots.push_back(slot);
  }
  return slots;
}

Secret unwrap_file_key(const std::vector<KeySlot>& slots, const Credentials& credentials,
                       const Caller& caller) {
  require_sodium();
  for (const UserKey& key : credentials.keys) {
    if (auto file_key = try_key(slots, key)) {
      return *file_key;
    }
  }
  const auto slot = std::ranges::find(slots, passphrase_slot, &KeySlot::kind);
  if (slot != slots.end() && credentials.passphrase) {
    if (auto file_key = unwrap(slot->wrapped_key, passphrase_key(credentials, *slot, caller))) {
      return *file_key;
    }
  }
  throw wrong_key(slots, credentials);
}

std::string describe(const KeySlot& slot) {
  return printable(slot.fingerprint.empty() ? slot.kind
                                            : slot.kind + " " + to_hex(slot.fingerprint));
}

}  // namespace counterchain
