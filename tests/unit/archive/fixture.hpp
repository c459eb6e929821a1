#pragma once

#include <gmock/gmock.h>

#include "coordinator/archive/journal.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Unlike the command line's, so that a flag which was written as text shows.
inline std::string in_brackets(const Mention& mention) {
  return "<" + std::visit([](const auto& named) { return named.name; }, mention) + ">";
}

// "CAUSE; HINT" in that spelling. Empty unless the action throws that failure.
inline std::string refusal_of(Failure failure, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.failure() == failure) {
      return Phrase("{}; {}", error.cause_phrase(), error.hint_phrase()).spelled(in_brackets);
    }
  }
  return {};
}

inline void put(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  write_file(file, bytes_of(text));
}

inline std::string text_in(const fs::path& file) { return std::string(text_of(read_file(file))); }

inline Strings sorted_names_in(const fs::path& directory) {
  Strings names = names_in(directory);
  std::ranges::sort(names);
  return names;
}

inline Strings paths_of(const std::deque<IndexEntry>& entries) {
  Strings paths;
  std::ranges::transform(entries, std::back_inserter(paths), &IndexEntry::path);
  return paths;
}

inline IndexEntry& entry_in(Index& index, std::string_view path) {
  return index.entries.at(index.number_of(path).value());
}

inline Access new_access() { return {{.keys = {UserKey(Secret::random(key_size_in_text))}}}; }

// It has the right size, which is all that a store and a journal look at.
inline std::unique_ptr<NewPack> blank_pack(const Store& store, std::uint64_t size) {
  make_directory(store.path() / packs_name);
  make_directory(store.path() / journal_name);
  auto pack = std::make_unique<NewPack>(store.path(), store.key().packs, Scheme(),
                                        default_segment_size, size, nullptr);
  write_file(pack->temporary_path(), Bytes(pack->stored().stored_size));
  return pack;
}

// Two empty directories: a source, and a place for its archive.
class WithBox : public testing::Test {
 protected:
  WithBox() {
    fs::create_directory(source);
    fs::create_directory(box);
  }

  ScratchDirectory scratch;
  fs::path source = scratch / "source";
  fs::path box = scratch / "box";
  Access access = new_access();
  // But for details.
  Strings notices;
  Caller caller{.on_notice =
                    [this](Notice notice, const std::string& text) {
                      if (notice != Notice::detail) {
                        notices.push_back(text);
                      }
                    },
                .speller = in_brackets};
};

}  // namespace counterchain::test
