#include "common/base/key_text.hpp"

#include <fmt/core.h>
#include <sodium.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/base/caller.hpp"
#include "common/base/error.hpp"
#include "common/base/hash.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

constexpr std::size_t checksum_size = 4;

struct Spelling {
  std::string_view prefix;
  std::string_view description;
};

// In the order of KeyKind.
constexpr std::array spellings{
    Spelling{"counterchain-secret-", "a secret key"},
    Spelling{"counterchain-public-", "a public key"},
    Spelling{"counterchain-node-secret-", "a node's secret key"},
    Spelling{"counterchain-node-public-", "a node's public key"},
};

const Spelling& spelling_of(KeyKind kind) { return spellings.at(static_cast<std::size_t>(kind)); }

Phrase where_to_find(KeyKind kind) {
  const bool is_public = kind == KeyKind::recipient || kind == KeyKind::node_public;
  Subcommand keygen{"keygen", {{"o", "FILE"}}};
  if (kind == KeyKind::node_secret || kind == KeyKind::node_public) {
    keygen.settings.insert(keygen.settings.begin(), {"node"});
  }
  return {"use the FILE{} that {} wrote", is_public ? ".pub" : "", keygen};
}

Secret with_checksum(const Spelling& spelling, ByteView key) {
  const Digest digest = sha256({bytes_of(spelling.prefix), key});
  return Secret::joined(key, ByteView(digest).first(checksum_size));
}

}  // namespace

Secret key_to_text(KeyKind kind, ByteView key) {
  std::string hex = to_hex(with_checksum(spelling_of(kind), key).view());
  Secret text = Secret::joined(bytes_of(spelling_of(kind).prefix), bytes_of(hex));
  wipe(hex.data(), hex.size());
  return text;
}

std::string public_key_to_text(KeyKind kind, const PublicKey& key) {
  return std::string(text_of(key_to_text(kind, key).view()));
}

Secret key_from_text(KeyKind kind, std::string_view text, const std::string& where) {
  const Spelling& wanted = spelling_of(kind);
  if (!text.starts_with(wanted.prefix)) {
    const auto* found = std::ranges::find_if(
        spellings, [&](const Spelling& s) { return text.starts_with(s.prefix); });
    throw Error(
        Failure::usage,
        found == spellings.end()
            ? fmt::format("{} does not hold {}", where, wanted.description)
            : fmt::format("{} holds {}, not {}", where, found->description, wanted.description),
        where_to_find(kind));
  }
  const Secret stored(from_hex(text.substr(wanted.prefix.size()), "the key in " + where));
  if (stored.size() != key_size_in_text + checksum_size ||
      stored != with_checksum(wanted, stored.view().first(key_size_in_text))) {
    throw Error(Failure::usage, fmt::format("the key in {} is mistyped or cut short", where),
                "copy it again from the original");
  }
  return Secret(stored.view().first(key_size_in_text));
}

PublicKey public_key_from_text(KeyKind kind, std::string_view text, const std::string& where) {
  PublicKey key{};
  copy_bytes(key_from_text(kind, text, where).view(), key);
  return key;
}

bool holds_key_text(std::string_view text) {
  return std::ranges::any_of(spellings, [&](const Spelling& spelling) {
    return text.find(spelling.prefix) != std::string_view::npos;
  });
}

Secret secret_key_in(KeyKind kind, ByteView content, const std::string& path) {
  const Secret text = normalize_text(content, path);
  const std::vector<TextLine> lines = content_lines(text);
  Secret key = key_from_text(kind, lines.empty() ? "" : lines[0].text, path);
  if (lines.size() > 1) {
    throw Error(Failure::usage,
                fmt::format("{} has more after its key, on line {}", path, lines[1].number),
                "keep each secret key in a file of its own");
  }
  return key;
}

Secret read_secret_key_file(KeyKind kind, const std::string& path) {
  return secret_key_in(kind, read_small_file(path).view(), path);
}

void check_key_is_private(const std::string& path, const Caller& caller) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
                            (status.st_mode & S_IROTH) != 0) {
    caller.tell(
        Notice::warning,
        fmt::format("the secret key {} is readable by others; restrict it with chmod 600", path));
  }
}

Secret load_node_key(const std::string& path, const Caller& caller) {
  Secret key = read_secret_key_file(KeyKind::node_secret, path);
  check_key_is_private(path, caller);
  return key;
}

std::vector<ListedKey> read_key_list(KeyKind kind, const std::string& path) {
  const Secret text = read_text_file(path);
  std::vector<ListedKey> keys;
  for (const TextLine& line : content_lines(text)) {
    const std::string_view comment = line.comment();
    keys.push_back(
        {public_key_from_text(kind, line.text, fmt::format("{} line {}", path, line.number)),
         std::string(comment.empty() ? comment : trimmed(comment.substr(1)))});
  }
  return keys;
}

std::vector<PublicKey> read_public_key_file(KeyKind kind, const std::string& path) {
  std::vector<PublicKey> keys;
  for (const ListedKey& listed : read_key_list(kind, path)) {
    keys.push_back(listed.key);
  }
  return keys;
}

PublicKey public_key_of(ByteView x25519_secret) {
  require_sodium();
  PublicKey key{};
  crypto_scalarmult_base(key.data(), x25519_secret.data());
  return key;
}

}  // namespace counterchain
