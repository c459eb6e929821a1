#pragma once

#include <fmt/format.h>

#include <unordered_map>

#include "coordinator/archive/index.hpp"
#include "coordinator/archive/words.hpp"

namespace counterchain {

// An index as text, which docs/format.md describes. Neither end holds more than one entry, and the
// cells of hard links.

enum class IndexKind {
  snapshot,
  // Lists the files of one pack, in any order and without their directories.
  journal,
  // It is only ever read.
  format_one,
};

std::string_view first_word_of(IndexKind kind);

class IndexWriter {
 public:
  // `write` gets the text a piece at a time.
  using Write = std::function<void(ByteView)>;
  IndexWriter(const IndexHead& head, std::uint64_t entries, IndexKind kind, Write write);

  void add(const IndexEntry& entry);
  void flush();

 private:
  void add_escaped(std::string_view field);
  void add_hex(ByteView bytes);
  void end_line();

  Write write_;
  fmt::memory_buffer text_;
  // Their numbers start from 1 in each index, so that they never run out.
  std::unordered_map<std::uint32_t, std::uint32_t> links_;
};

void write_index(const Index& index, IndexKind kind, IndexWriter::Write write);

// Anyone with a public key can write one, so all that it gives has been checked.
class IndexReader {
 public:
  IndexReader(Input& text, IndexKind kind, const Caller& caller = {});

  const IndexHead& head() const { return head_; }
  std::uint64_t entry_count() const { return count_; }
  // Of format 1.
  std::uint64_t generation() const { return generation_; }

  std::optional<IndexEntry> next();
  // The head, and all that next() has not given.
  Index rest();

 private:
  void next_line();
  void read_run();
  void read_pack();
  RunId read_id();
  std::string text_without_nul();
  IndexEntry read_entry();
  bool read_detail(IndexEntry& entry, Extras& extras);
  bool read_format_one_detail(IndexEntry& entry, Extras& extras);
  void read_attribute(std::string name, Extras& extras);
  void add_cell(IndexEntry& entry, const Cell& cell);
  void count_cells(std::uint64_t more);
  void join_links(IndexEntry& entry);
  bool follows_its_directory(std::string_view path) const;

  Words words_;
  IndexKind kind_;
  IndexHead head_;
  std::uint64_t generation_ = 0;
  std::uint64_t count_ = 0;
  // Of the line in hand. Nothing at the end.
  std::optional<std::string_view> first_word_;
  std::uint64_t entries_read_ = 0;
  std::uint64_t cells_read_ = 0;
  std::uint64_t attribute_bytes_ = 0;
  std::string last_path_;
  bool last_is_directory_ = false;
  std::shared_ptr<const Extras> shared_extras_;
  struct FirstLink {
    mode_t type;
    std::uint64_t size;
    std::vector<Cell> cells;
  };
  std::unordered_map<std::uint32_t, FirstLink> links_;
};

bool is_pack_name(std::string_view name);

}  // namespace counterchain
