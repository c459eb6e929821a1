#include "coordinator/engine/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/key_text.hpp"
#include "common/base/text.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/job/plaintext.hpp"

namespace counterchain {
namespace {

bool is_control(std::uint8_t byte) {
  return (byte < ' ' && byte != '\t' && byte != '\n') || byte == 0x7f;
}

// Sealing takes only what is plainly text. Opening takes any typed bytes, since a file may have
// been sealed with some that are not UTF-8.
Secret first_line(const Secret& text, const std::string& where, Direction direction,
                  const Caller& caller) {
  const std::string_view all = text_of(text.view());
  const std::string_view line = split(all, '\n').front();
  if (holds_key_text(all)) {
    throw Error(Failure::usage, where + " is from a key file, and would be no secret",
                {"give a key file with {} or {}", Setting{"k"}, Setting{"r"}});
  }
  if (line.empty()) {
    throw Error(Failure::usage, where + " is empty");
  }
  if (direction == Direction::encrypt) {
    if (!is_utf8(text.view()) || std::ranges::any_of(text.view(), is_control)) {
      throw Error(Failure::usage, where + " has control characters, or is not UTF-8 text",
                  {"a passphrase is text; for a random secret, use {}", Subcommand{"keygen"}});
    }
    if (trimmed(line) != line) {
      caller.tell(Notice::warning, where + " starts or ends with a space, which counts");
    }
    if (!trimmed(all.substr(line.size())).empty()) {
      throw Error(
          Failure::usage, where + " has several lines, and must be one",
          {"only the first would count; for a random secret, use {}", Subcommand{"keygen"}});
    }
  }
  return Secret(bytes_of(line));
}

// Calls it the first time only. It may be empty.
std::function<Secret()> asking_once(std::function<Secret()> ask) {
  if (!ask) {
    return {};
  }
  return [ask = std::move(ask), known = std::make_shared<Secret>()] {
    return known->empty() ? *known = ask() : *known;
  };
}

Error no_key(KeyUse use) {
  if (use == KeyUse::resealing) {
    return {
        Failure::usage,
        "no new key given",
        {"use {}, {}, {} or {}", Setting{"new-key", "FILE"}, Setting{"new-recipient", "FILE.pub"},
         Setting{"ask-new-passphrase"}, Setting{"new-passphrase-file", "FILE"}}};
  }
  const Setting key{"k", "FILE"};
  const Phrase passphrase("{} or {}", Setting{"ask-passphrase"},
                          Setting{"passphrase-file", "FILE"});
  if (use == KeyUse::opening) {
    return {Failure::usage,
            "no key given",
            {"use {}, {}; {} shows which the file takes", key, passphrase, Subcommand{"inspect"}}};
  }
  return {Failure::usage,
          "no key given",
          {"use {}, {}, {}; {} makes a key", key, Setting{"r", "FILE.pub"}, passphrase,
           Subcommand{"keygen", {{"o", "FILE"}}}}};
}

// A pipe may never deliver, and the job must be able to end meanwhile.
template <typename Read>
auto read_patiently(const std::string& path, const Caller& caller, Read read) {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
    return read(path);
  }
  return caller.result_of([=] { return read(path); });
}

// No text starts so.
bool is_sealed(const Secret& content) { return text_of(content.view()).starts_with("\211CCH"); }

}  // namespace

const Secret& KeyLoader::content_of(const std::string& path) {
  if (!contents_.contains(path)) {
    contents_.emplace(path, read_patiently(path, caller_, read_small_file));
  }
  return contents_.at(path);
}

Secret KeyLoader::text_of_file(const std::string& path) {
  return normalize_text(read_patiently(path, caller_, read_small_file).view(), path);
}

Secret KeyLoader::passphrase_in(const std::string& path, Direction direction) {
  return first_line(normalize_text(content_of(path).view(), path), "the passphrase in " + path,
                    direction, caller_);
}

Secret KeyLoader::unseal(const std::string& path, const Keys& keys) {
  MemoryInput input(content_of(path).view(), path);
  const StoredHeader stored = read_header(input);
  if (std::ranges::count(stored.header.slots, passphrase_slot, &KeySlot::kind) == 0) {
    throw Error(Failure::usage, path + " is a sealed file with no passphrase, not a key file");
  }
  if (!keys.key_passphrase_file && !keys.key_passphrase) {
    throw Error(
        Failure::usage, fmt::format("the key file {} is sealed", path),
        {"use {} or {}", Setting{"ask-key-passphrase"}, Setting{"key-passphrase-file", "FILE"}});
  }
  const auto passphrase = [&] {
    const auto& file = keys.key_passphrase_file;
    return file ? passphrase_in(*file, Direction::decrypt)
                : first_line(keys.key_passphrase(path), "the passphrase", Direction::decrypt,
                             caller_);
  };
  return secret_plaintext_of(input, unlock(stored, {.passphrase = passphrase}, caller_));
}

UserKey KeyLoader::secret_key(const std::string& path, const Keys& keys) {
  if (!is_sealed(content_of(path))) {
    UserKey key(secret_key_in(KeyKind::secret, content_of(path).view(), path));
    check_key_is_private(path, caller_);
    return key;
  }
  try {
    return UserKey(secret_key_in(KeyKind::secret, unseal(path, keys).view(), path));
  } catch (const Error& error) {
    if (error.failure() == Failure::wrong_key) {
      throw Error(Failure::wrong_key, "wrong passphrase for the key file " + path);
    }
    // Exit code 1 would blame the data.
    if (error.failure() == Failure::damaged) {
      throw Error(Failure::usage, {"cannot use the key file {}: {}", path, error.cause_phrase()},
                  "copy it again from the original");
    }
    throw;
  }
}

std::vector<UserKey> KeyLoader::secret_keys(const Keys& keys) {
  std::vector<UserKey> all = keys.loaded;
  for (const auto& path : keys.keys) {
    if (!secret_keys_.contains(path)) {
      secret_keys_.emplace(path, secret_key(path, keys));
    }
    all.push_back(secret_keys_.at(path));
  }
  return all;
}

Credentials KeyLoader::credentials(const Keys& keys, KeyUse use) {
  const Direction direction = use == KeyUse::opening ? Direction::decrypt : Direction::encrypt;
  Credentials credentials{.keys = secret_keys(keys), .cost = keys.cost};
  for (const auto& path : use == KeyUse::opening ? Keys().recipients : keys.recipients) {
    const std::vector<PublicKey> found =
        read_patiently(path, caller_, std::bind_front(read_public_key_file, KeyKind::recipient));
    if (found.empty()) {
      throw Error(Failure::usage, path.string() + " holds no public key");
    }
    credentials.recipients.insert(credentials.recipients.end(), found.begin(), found.end());
    recipient_files_.push_back(path);
  }
  if (const auto& path = keys.passphrase_file) {
    credentials.passphrase = [line = passphrase_in(*path, direction)] { return line; };
  } else if (keys.passphrase) {
    credentials.passphrase = [ask = keys.passphrase, direction, caller = caller_] {
      return first_line(ask(), "the passphrase", direction, caller);
    };
  }
  if (credentials.keys.empty() && credentials.recipients.empty() && !credentials.passphrase) {
    throw no_key(use);
  }
  return credentials;
}

Access KeyLoader::access(const Keys& keys, KeyUse use) {
  Access access{credentials(keys, use), keys.no_recipient_slots, keys.trust_archive};
  // An archive has several keys' files to try it on.
  access.credentials.passphrase = asking_once(access.credentials.passphrase);
  return access;
}

Keys KeyLoader::for_many_jobs(Keys keys) {
  keys.loaded = secret_keys(keys);
  keys.keys.clear();
  if (const auto file = std::exchange(keys.passphrase_file, std::nullopt)) {
    keys.passphrase = [line = passphrase_in(*file, Direction::decrypt)] { return line; };
  }
  keys.passphrase = asking_once(keys.passphrase);
  return keys;
}

std::vector<ProtectedFile> KeyLoader::files() const {
  std::vector<ProtectedFile> files;
  for (const auto& [path, content] : contents_) {
    protect_text_file(path, "the key or passphrase file " + path, files);
  }
  for (const std::string& path : recipient_files_) {
    protect_text_file(path, "the public key " + path, files);
  }
  return files;
}

Container unlock_input(Input& input, const Keys& keys, const Credentials& credentials,
                       const Caller& caller) {
  StoredHeader stored = read_header(input);
  if (keys.no_recipient_slots) {
    std::erase_if(stored.header.slots,
                  [](const KeySlot& slot) { return slot.kind == recipient_slot; });
  }
  if (stored.header.slots.empty()) {
    throw Error(Failure::wrong_key,
                {"{} has only recipient slots, which {} rules out", input.name(),
                 Setting{"no-recipient-slots"}},
                "anyone with the public key could have made it");
  }
  return unlock(stored, credentials, caller);
}

}  // namespace counterchain
