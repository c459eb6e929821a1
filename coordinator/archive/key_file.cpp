#include "coordinator/archive/key_file.hpp"

#include "common/base/text.hpp"
#include "coordinator/archive/sealed_files.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/job/plaintext.hpp"

namespace counterchain {
namespace {

constexpr std::string_view key_file_first_line = "counterchain-keys 2";
constexpr std::uint64_t max_key_file_size = 64 * mebibyte;

Error no_key_file(const fs::path& path) {
  return {Failure::damaged, path.string() + " is a sealed file, but not an archive's key"};
}

RunKey run_in(std::string_view line, const fs::path& path) {
  const std::vector<std::string_view> words = split(line, ' ');
  const std::optional<RunId> id = words.size() == 5 ? RunId::from_text(words[1]) : std::nullopt;
  try {
    if (id && words[0] == "run") {
      return {*id, key_from_text(KeyKind::secret, words[2], path),
              key_from_text(KeyKind::secret, words[3], path), words[4] == "proven"};
    }
  } catch (const Error&) {
    throw no_key_file(path);
  }
  throw no_key_file(path);
}

}  // namespace

std::pair<Secret, Unlocker::Unlocked> unseal_keys(const fs::path& path, std::string_view purpose,
                                                  const Unlocker& unlocker) {
  const std::unique_ptr<Input> sealed = open_regular_file(path);
  const StoredHeader stored = read_header(*sealed);
  if (stored.header.purpose != purpose || sealed->size().value_or(UINT64_MAX) > max_key_file_size) {
    throw no_key_file(path);
  }
  Unlocker::Unlocked unlocked = unlocker.unlock(stored, path);
  Secret text = secret_plaintext_of(*sealed, container_of(unlocked.header));
  return {std::move(text), std::move(unlocked)};
}

KeyFile read_key_file(const fs::path& archive, const KeyFileName& name, const Unlocker& unlocker) {
  const fs::path own = name.path_in(archive);
  return open_either(own, twin_of(own), [&](const fs::path& path) {
    const auto [text, unlocked] = unseal_keys(path, key_file_purpose, unlocker);
    const std::vector<std::string_view> lines = split(trimmed(text_of(text.view())), '\n');
    if (lines.empty() || lines[0] != key_file_first_line) {
      throw no_key_file(path);
    }
    KeyFile file{path, unlocked.header};
    for (const std::string_view line : std::span(lines).subspan(1)) {
      RunKey run = run_in(line, path);
      if (name.is_bundle ? run.id >= name.id : run.id != name.id) {
        throw Error(Failure::damaged, path.string() + " holds the key of another run");
      }
      run.is_proven = run.is_proven && unlocked.is_proven;
      file.runs.emplace(run.id, run);
    }
    return file;
  });
}

KeyedHeader key_file_header(const Credentials& credentials, const Caller& caller) {
  Header header = small_header();
  header.purpose = key_file_purpose;
  return create_header(header, credentials, caller);
}

void write_key_file(const fs::path& path, const KeyedHeader& header,
                    const std::vector<RunKey>& runs, const Author& author) {
  const auto content = [&](const WriteBytes& write) {
    write(bytes_of(key_file_first_line));
    for (const RunKey& run : runs) {
      write(bytes_of("\nrun " + run.id.text()));
      for (const Secret* key : {&run.snapshot, &run.packs}) {
        write(bytes_of(" "));
        write(key_to_text(KeyKind::secret, key->view()).view());
      }
      write(bytes_of(run.is_proven ? " proven" : " unproven"));
    }
    write(bytes_of("\n"));
  };
  write_twice(path, header, content, author);
}

}  // namespace counterchain
