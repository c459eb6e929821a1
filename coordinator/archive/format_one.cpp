#include "coordinator/archive/format_one.hpp"

#include <unistd.h>

#include "common/base/naming.hpp"
#include "common/base/text.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/sealed_files.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {
namespace {

// With its count of rekeys.
std::pair<KeyFile, std::uint64_t> format_one_key_at(const fs::path& path,
                                                    const Unlocker& unlocker) {
  const auto [text, unlocked] = unseal_keys(path, "", unlocker);
  const std::vector<std::string_view> lines = split(text_of(text.view()), '\n');
  std::uint64_t rekeys = 0;
  if (lines.size() < 3 || !holds_key_text(lines[0]) || !holds_key_text(lines[1]) ||
      std::from_chars(lines[2].begin(), lines[2].end(), rekeys).ec != std::errc()) {
    throw Error(Failure::damaged, path.string() + " is a sealed file, but not an archive's key");
  }
  const RunKey key{format_one_id, key_from_text(KeyKind::secret, lines[0], path),
                   key_from_text(KeyKind::secret, lines[1], path), unlocked.is_proven};
  return {{path, unlocked.header, {{key.id, key}}}, rekeys};
}

// Runs the step on both copies, and throws only if it fails on both.
template <typename Step>
void with_both(const fs::path& archive, const CopyNames& names, const Step& step) {
  open_either(archive / names[0], archive / names[1], [&](const fs::path& path) {
    step(path);
    if (path.filename() == names[0]) {
      or_nothing([&] {
        step(archive / names[1]);
        return true;
      });
    }
  });
}

}  // namespace

// An interrupted run leaves one pair newer than the other, perhaps under other keys.
FormatOne open_format_one(const fs::path& archive, const Unlocker& unlocker, const Caller& caller) {
  std::vector<std::pair<KeyFile, std::uint64_t>> keys;
  with_both(archive, format_one_keys,
            [&](const fs::path& path) { keys.push_back(format_one_key_at(path, unlocker)); });
  std::map<std::pair<std::uint64_t, std::uint64_t>, FormatOne, std::greater<>> states;
  with_both(archive, format_one_indexes, [&](const fs::path& path) {
    const auto add = [&](const std::pair<KeyFile, std::uint64_t>& key) {
      const FormatOne state{key.first, path};
      const IndexFile index(path, state.key().snapshot, IndexKind::format_one, caller);
      index.authenticate(caller);
      states.try_emplace({index.reader.generation(), key.second}, state);
      return true;
    };
    const bool is_under_second = keys.size() > 1 && or_nothing([&] { return add(keys[1]); });
    if (!is_under_second || keys[0].first.runs.at(format_one_id).snapshot ==
                                keys[1].first.runs.at(format_one_id).snapshot) {
      add(keys[0]);
    }
  });
  return states.begin()->second;
}

void bar_format_one_writers(const fs::path& archive, const Caller& caller) {
  const fs::path journal = archive / format_one_journal;
  if (std::error_code ignored; fs::is_directory(fs::symlink_status(journal, ignored))) {
    for (const std::string& name : names_in(journal)) {
      if (is_pack_name(name) || is_temporary_file_name(name) || name == format_one_keys[0]) {
        remove_file(journal / name);
      }
    }
    if (rmdir(journal.c_str()) != 0) {
      throw_system_error("cannot remove " + journal.string());
    }
  } else if (is_there(journal) || !has_format_one_files(archive)) {
    return;
  }
  Replacement file(journal, {}, caller);
  file.write(0, bytes_of("Leave this here. It keeps programs for format 1 from deleting packs.\n"));
  file.commit();
}

void remove_format_one_files(const fs::path& archive) {
  for (const CopyNames& names : {format_one_indexes, format_one_keys}) {
    remove_both(archive / names[0]);
  }
  sync_path(archive);
}

}  // namespace counterchain
