#include "coordinator/archive/archive_key.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/base/text.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/job/open_job.hpp"
#include "coordinator/job/plaintext.hpp"
#include "coordinator/job/sealed_writer.hpp"

namespace counterchain {
namespace {

bool is_for(const KeySlot& slot, const UserKey& key) {
  return slot.fingerprint == fingerprint_of(key.public_key());
}

Container unlock_key(Input& input, const Access& access, const Caller& caller) {
  StoredHeader stored = read_header(input);
  bool ruled_out = false;
  std::erase_if(stored.header.slots, [&](const KeySlot& slot) {
    const bool goes = slot.kind == recipient_slot && !access.against_recipient_slots.empty() &&
                      std::ranges::any_of(access.credentials.keys, std::bind_front(is_for, slot));
    ruled_out = ruled_out || goes;
    return goes;
  });
  try {
    return unlock(stored, access.credentials, caller);
  } catch (const Error& error) {
    if (ruled_out && error.failure() == Failure::wrong_key) {
      throw Error(Failure::wrong_key,
                  input.name() +
                      " was sealed to your public key, so anyone who has that could have made this "
                      "archive",
                  access.against_recipient_slots);
    }
    throw;
  }
}

// Anyone can add a slot that only looks like a `key` slot, so it has to open the file.
bool proves_origin(StoredHeader stored, const std::vector<UserKey>& keys) {
  const auto may_have_opened = [&](const KeySlot& slot) {
    return slot.kind == recipient_slot && std::ranges::any_of(keys, std::bind_front(is_for, slot));
  };
  if (std::erase_if(stored.header.slots, may_have_opened) == 0) {
    return true;
  }
  std::erase_if(stored.header.slots, [](const KeySlot& slot) { return slot.kind != key_slot; });
  try {
    unlock(stored, {.keys = keys});
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::unique_ptr<Input> open_regular_file(const std::filesystem::path& path) {
  File file = File::open(path, O_RDONLY | O_NONBLOCK);
  if (!S_ISREG(file.status().st_mode)) {
    throw Error(Failure::damaged, path.string() + " is not a regular file");
  }
  return input_of(std::move(file), {});
}

KeyedHeader header_under(const Secret& key, Input& sealed) {
  auto [header, bytes] = read_header(sealed);
  std::erase_if(header.slots, [](const KeySlot& slot) { return slot.kind != key_slot; });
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

std::pair<std::vector<std::string>, bool> ArchiveKey::compare_slots(
    const Credentials& credentials) const {
  const std::vector<KeySlot> slots = this->slots();
  const std::vector<KeySlot> given = slots_for(credentials);
  std::vector<std::string> lacking;
  for (const KeySlot& slot : given) {
    if (std::ranges::count(slots, slot.fingerprint, &KeySlot::fingerprint) == 0) {
      lacking.push_back(describe(slot));
    }
  }
  return {lacking, std::ranges::any_of(slots, [&](const KeySlot& slot) {
            return std::ranges::count(given, slot.fingerprint, &KeySlot::fingerprint) == 0;
          })};
}

Container ArchiveKey::new_index() const {
  return create_container(Scheme(), default_segment_size, {.keys = {UserKey(index)}});
}

Bytes read_key_file(const std::filesystem::path& path) {
  return first_bytes_of(path, 128 * kibibyte);
}

ArchiveKey open_archive_key(Bytes sealed, const std::string& name, const Access& access,
                            const Caller& caller) {
  MemoryInput input(sealed, name);
  const Secret text = secret_plaintext_of(input, unlock_key(input, access, caller));
  const bool is_proven = proves_origin(read_header(input), access.credentials.keys);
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

InnerFile::InnerFile(const std::filesystem::path& path, const Secret& key)
    : sealed(open_regular_file(path)),
      header(header_under(key, *sealed)),
      container(container_of(header)),
      plaintext(plaintext_of(*sealed, container, {})) {}

}  // namespace counterchain
