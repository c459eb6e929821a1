#pragma once

#include "common/format/header/keyed_header.hpp"
#include "coordinator/archive/index_text.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {

// Reading and writing the sealed files of an archive, once their keys are known.

// It always has a size.
std::unique_ptr<Input> open_regular_file(const fs::path& path);

// A snapshot, a record or a pack, whose segments can be opened in any order.
struct InnerFile {
  // Uses `key` slots only, since anyone who had seen the public key could make another kind.
  InnerFile(const fs::path& path, const Secret& key);

  // Throws unless each segment is authentic.
  void authenticate(const Caller& caller) const;

  std::unique_ptr<Input> sealed;
  KeyedHeader header;
  Container container;
};

// One whose text is being read.
struct IndexFile : InnerFile {
  IndexFile(const fs::path& own_path, const Secret& key, IndexKind kind, const Caller& caller);

  fs::path path;
  std::unique_ptr<Input> plaintext;
  std::unique_ptr<Input> text;
  IndexReader reader;
};

// Of all but packs. Its segments are small, so that the start of a text is soon read.
Header small_header();

using WriteBytes = std::function<void(ByteView)>;
// Gives a file's plaintext to its argument, a piece at a time.
using Content = std::function<void(const WriteBytes&)>;

// As one zstd frame.
Content compressed(Content text);

// `write` gets the file's bytes in order.
void seal_content(const KeyedHeader& header, const Content& content,
                  const std::function<void(std::uint64_t offset, ByteView)>& write);

// Of an archive's files.
struct Author {
  const Caller& caller;
  // Comes just before each file is named.
  std::function<void()> require_lease;
};

// A new file and its twin. The second is named only once the first has read back.
void write_twice(const fs::path& path, const KeyedHeader& header, const Content& content,
                 const Author& author);
// One copy, which must read back too.
void write_over(const fs::path& path, const KeyedHeader& header, const Content& content,
                const Author& author);
void remove_both(const fs::path& path);

// Why that file's twin is no copy of it. Empty if it is one.
std::string problem_with_twin_of(const fs::path& sound);
void mend_twin_of(const fs::path& sound, const Author& author);

// What `open` gives for the first of the two for which it does not throw.
template <typename Open>
auto open_either(const fs::path& path, const fs::path& twin, const Open& open) {
  try {
    return open(path);
  } catch (const Error& first) {
    // One from a later version must not be passed over.
    if (first.failure() == Failure::usage) {
      throw;
    }
    try {
      return open(twin);
    } catch (const Error& second) {
      if (first.failure() == Failure::wrong_key) {
        throw Error(first);
      }
      if (second.failure() == Failure::wrong_key || second.failure() == Failure::usage) {
        throw;
      }
      throw Error(Failure::damaged, {"{}; {}", first.cause_phrase(), second.cause_phrase()},
                  "bring either back from another copy of the archive");
    }
  }
}

}  // namespace counterchain
