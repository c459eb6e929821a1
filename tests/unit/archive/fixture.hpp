#pragma once

#include <gmock/gmock.h>

#include "coordinator/archive/packs.hpp"
#include "coordinator/archive/upkeep.hpp"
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

// Until it goes, local time is that of a POSIX TZ string.
class TimeZone {
 public:
  explicit TimeZone(const char* zone) {
    if (const char* old = std::getenv("TZ")) {
      before_ = old;
    }
    setenv("TZ", zone, 1);
  }
  TimeZone(const TimeZone&) = delete;
  TimeZone& operator=(const TimeZone&) = delete;
  ~TimeZone() { before_ ? setenv("TZ", before_->c_str(), 1) : unsetenv("TZ"); }

 private:
  std::optional<std::string> before_;
};

// Of "YYYY-MM-DD HH:MM".
inline timespec utc(const char* text) {
  std::tm fields{};
  strptime(text, "%F %R", &fields);
  return {timegm(&fields), 0};
}

// Two empty directories: a source, and a place for its archive.
class WithBox : public testing::Test {
 protected:
  WithBox() {
    fs::create_directory(source);
    fs::create_directory(box);
  }

  // As a run with those keys would, but whatever it says.
  void add_snapshot(const Index& index, const Credentials& to) const {
    Store store(box, Store::Use::writing, access, caller);
    prepare_for_writing(store);
    const RunKey key{index.id};
    write_key_file(KeyFileName{key.id}.path_in(box), key_file_header(to, caller), {key},
                   store.author());
    const auto text = [&](const WriteBytes& write) {
      write_index(index, IndexKind::snapshot, write);
    };
    write_twice(snapshot_path(box, key.id), header_for_run(store, key), compressed(text),
                store.author());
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
