#include "coordinator/archive/archive_key.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/base/text.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/job/plaintext.hpp"
#include "coordinator/job/sealed_writer.hpp"

namespace counterchain {
namespace {

void keep_key_slots(Header& header) {
  std::erase_if(header.slots, [](const KeySlot& slot) { return slot.kind != key_slot; });
}

// Anyone can add a slot that only looks like a `key` slot, so it has to open the file.
bool opens_through_a_key_slot(StoredHeader stored, const std::vector<UserKey>& keys) {
  keep_key_slots(stored.header);
  return or_nothing([&] { return std::optional(unlock(stored, {.keys = keys})); }).has_value();
}

// Also returns whether the slot was one that a public key alone could not have made.
std::pair<Container, bool> unlock_key(Input& input, const Access& access, bool writes,
                                      const Caller& caller) {
  const StoredHeader stored = read_header(input);
  StoredHeader proving = stored;
  const std::vector<KeySlot> own = slots_for({.keys = access.credentials.keys});
  const bool is_in_doubt =
      std::erase_if(proving.header.slots, [&](const KeySlot& slot) {
        return slot.kind == recipient_slot &&
               std::ranges::count(own, slot.fingerprint, &KeySlot::fingerprint) != 0;
      }) != 0;
  const bool needs_proof =
      is_in_doubt && (access.no_recipient_slots || (writes && !access.trust_archive));
  try {
    return {unlock(needs_proof ? proving : stored, access.credentials, caller),
            !is_in_doubt || opens_through_a_key_slot(stored, access.credentials.keys)};
  } catch (const Error& error) {
    if (!needs_proof || error.failure() != Failure::wrong_key) {
      throw;
    }
  }
  throw Error(
      Failure::wrong_key,
      input.name() +
          " was sealed to your public key, so anyone who has that could have made this archive",
      access.no_recipient_slots
          ? Phrase("{} rules that out", Setting{"no-recipient-slots"})
          : Phrase("whoever made it knows its keys; if that can only have been you, use {}",
                   Setting{"trust-archive"}));
}

std::unique_ptr<Input> open_regular_file(const fs::path& path) {
  File file = File::open(path, O_RDONLY | O_NONBLOCK);
  if (!S_ISREG(file.status().st_mode)) {
    throw Error(Failure::damaged, path.string() + " is not a regular file");
  }
  return input_of(std::move(file), {});
}

KeyedHeader header_under(const Secret& key, Input& sealed) {
  auto [header, bytes] = read_header(sealed);
  keep_key_slots(header);
  try {
    return {std::move(bytes), unwrap_file_key(header.slots, {.keys = {UserKey(key)}})};
  } catch (const Error&) {
    throw Error(Failure::damaged, sealed.name() + " is another file than the archive has there");
  }
}

}  // namespace

void ArchiveKey::seal_to(const Credentials& credentials, const Caller& caller) {
  Secret text;
  for (const Secret* key : {&index, &packs}) {
    text = Secret::joined(text.view(), key_to_text(KeyKind::secret, key->view()).view());
    text = Secret::joined(text.view(), bytes_of("\n"));
  }
  text = Secret::joined(text.view(), bytes_of(fmt::format("{}\n", ++generation)));
  sealed = sealed_bytes(create_container(Scheme(), default_segment_size, credentials, caller),
                        text.view());
}

std::vector<KeySlot> slots_for(const Credentials& credentials) {
  std::vector<KeySlot> slots;
  slots.reserve(credentials.keys.size() + credentials.recipients.size() + 1);
  for (const UserKey& key : credentials.keys) {
    slots.push_back({std::string(key_slot), {}, fingerprint_of(key.public_key())});
  }
  for (const PublicKey& key : credentials.recipients) {
    slots.push_back({std::string(recipient_slot), {}, fingerprint_of(key)});
  }
  if (credentials.passphrase) {
    slots.push_back({std::string(passphrase_slot), {}});
  }
  return slots;
}

std::vector<KeySlot> ArchiveKey::slots() const {
  MemoryInput input(sealed);
  return read_header(input).header.slots;
}

Bytes ArchiveKey::seal_index(const Index& content, IndexKind kind,
                             const std::function<void(std::uint64_t, ByteView)>& write) const {
  const Container container =
      create_container(Scheme(), default_segment_size, {.keys = {UserKey(index)}});
  SealedWriter writer(container, write);
  write_index(content, kind, std::bind_front(&SealedWriter::add, &writer));
  writer.finish();
  return container.header_bytes;
}

ArchiveKey open_archive_key(Bytes sealed, const std::string& name, const Access& access,
                            bool writes, const Caller& caller) {
  MemoryInput input(sealed, name);
  const auto [container, is_proven] = unlock_key(input, access, writes, caller);
  const Secret text = secret_plaintext_of(input, container);
  const std::vector<std::string_view> lines = split(text_of(text.view()), '\n');
  try {
    std::uint64_t generation = 0;
    if (lines.size() > 2 &&
        std::from_chars(lines[2].begin(), lines[2].end(), generation).ec == std::errc()) {
      return {key_from_text(KeyKind::secret, lines[0], name),
              key_from_text(KeyKind::secret, lines[1], name), generation, std::move(sealed),
              is_proven};
    }
  } catch (const Error& error) {
    caller.tell(Notice::detail, error.what());
  }
  throw Error(Failure::damaged, name + " is a sealed file, but not an archive's key");
}

InnerFile::InnerFile(const fs::path& path, const Secret& key)
    : sealed(open_regular_file(path)),
      header(header_under(key, *sealed)),
      container(container_of(header)),
      plaintext(plaintext_of(*sealed, container, {})) {}

}  // namespace counterchain
