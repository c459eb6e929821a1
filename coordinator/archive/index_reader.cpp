#include "common/base/beneath.hpp"
#include "common/format/pack/pack.hpp"
#include "coordinator/archive/index_text.hpp"

namespace counterchain {
namespace {

constexpr std::uint64_t largest_size = std::numeric_limits<std::int64_t>::max();
constexpr std::uint64_t max_attribute_bytes = 64 * mebibyte;

bool is_sound_path(std::string_view path) {
  for (std::size_t start = 0; start <= path.size();) {
    const std::string_view name = path.substr(start, path.find('/', start) - start);
    if (name.empty() || name == "." || name == "..") {
      return false;
    }
    start += name.size() + 1;
  }
  return path.size() <= max_path_size && path.find('\0') == std::string_view::npos;
}

void require_at_most(std::uint64_t limit, std::uint64_t count, std::string_view what,
                     const Words& words) {
  if (count > limit) {
    throw Error(Failure::usage,
                fmt::format("{} has too many {}: the limit is {}", words.name(), what, limit));
  }
}

}  // namespace

// The longer names are of format 1, whose programs therefore take no other for a pack.
bool is_pack_name(std::string_view name) { return is_hex(name, 24) || is_hex(name, 32); }

IndexReader::IndexReader(Input& text, IndexKind kind, const Caller& caller)
    : words_(text, caller), kind_(kind) {
  const bool is_format_one = kind == IndexKind::format_one;
  next_line();
  words_.require(first_word_ == first_word_of(kind));
  if (const std::uint64_t version = words_.number(); version != (is_format_one ? 1U : 2U)) {
    throw Error(Failure::usage,
                fmt::format("{} is of version {}, which is not known", text.name(), version),
                "upgrade counterchain");
  }
  if (is_format_one) {
    generation_ = words_.number();
  } else {
    head_.id = read_id();
  }
  require_at_most(max_entries, count_ = words_.number(), "entries", words_);
  if (!is_format_one) {
    read_run();
  }
  for (next_line(); first_word_ == "pack"; next_line()) {
    read_pack();
  }
}

void IndexReader::next_line() {
  first_word_ = words_.next_line() ? std::optional(words_.word()) : std::nullopt;
}

RunId IndexReader::read_id() {
  const std::optional<RunId> id = RunId::from_text(words_.word());
  words_.require(id.has_value());
  return id.value_or(RunId());
}

void IndexReader::read_run() {
  const auto start_line = [&](std::string_view word) {
    next_line();
    words_.require(first_word_ == word);
  };
  start_line("run");
  // Up to the year 9999, which every calendar has.
  head_.time = {static_cast<time_t>(words_.number<std::uint64_t>(253'402'300'799)),
                words_.number<std::uint32_t>(999'999'999)};
  head_.host = words_.unescaped();
  head_.source = words_.unescaped();
  head_.lineage = read_id();
  start_line("totals");
  for (std::uint64_t* total :
       {&head_.files, &head_.bytes, &head_.bytes_stored, &head_.files_failed}) {
    *total = words_.number();
  }
  start_line("fingerprint-keys");
  if (Secret keys(print_keys_size); words_.hex(keys.writable())) {
    head_.print_keys = std::move(keys);
  }
}

void IndexReader::read_pack() {
  StoredPack pack{.name = std::string(words_.word()),
                  .size = words_.number(max_pack_size + max_cell_size),
                  .stored_size = words_.number(largest_size >> 1)};
  words_.require(is_pack_name(pack.name) && pack.size != 0 && words_.hex(pack.mac));
  pack.run = kind_ == IndexKind::format_one ? format_one_id : read_id();
  head_.packs.push_back(std::move(pack));
  require_at_most(max_entries, head_.packs.size(), "packs", words_);
}

std::optional<IndexEntry> IndexReader::next() {
  words_.require(first_word_.has_value() == (entries_read_ < count_));
  if (!first_word_) {
    return std::nullopt;
  }
  IndexEntry entry = read_entry();
  Extras extras;
  attribute_bytes_ = 0;
  do {
    next_line();
  } while (kind_ == IndexKind::format_one ? read_format_one_detail(entry, extras)
                                          : read_detail(entry, extras));
  words_.require(S_ISLNK(entry.mode) != extras.target.empty());
  entry.set_extras(std::move(extras), shared_extras_);
  join_links(entry);
  return entry;
}

Index IndexReader::rest() {
  Index index{head_};
  while (std::optional<IndexEntry> entry = next()) {
    index.entries.push_back(std::move(*entry));
  }
  return index;
}

std::string IndexReader::text_without_nul() {
  std::string text = words_.unescaped();
  words_.require(!text.empty() && text.find('\0') == std::string::npos);
  return text;
}

IndexEntry IndexReader::read_entry() {
  IndexEntry entry{words_.unescaped()};
  for (const mode_t mode : {S_IFREG, S_IFDIR, S_IFLNK}) {
    entry.mode = mode;
    if (entry.type() == first_word_) {
      break;
    }
  }
  words_.require(entry.type() == first_word_);
  if (entry.path == "." && S_ISDIR(entry.mode)) {
    entry.path.clear();
  } else {
    words_.require(is_sound_path(entry.path));
  }
  entry.size = words_.number(S_ISREG(entry.mode) ? largest_size : 0);
  entry.mode |= words_.number<mode_t>(ALLPERMS, 8);
  entry.owner = words_.number<uid_t>();
  entry.group = words_.number<gid_t>();
  entry.modified = {words_.number<time_t>(), words_.number<std::uint32_t>(999'999'999)};
  entry.changed_nanoseconds = words_.number<std::int64_t>();
  entry.link = words_.number<std::uint32_t>(S_ISDIR(entry.mode) ? 0 : UINT32_MAX);
  entry.inode = kind_ == IndexKind::format_one ? 0 : words_.number();
  words_.require(kind_ == IndexKind::journal ||
                 ((entries_read_ == 0 || comes_before(last_path_, entry.path)) &&
                  follows_its_directory(entry.path)));
  ++entries_read_;
  last_path_ = entry.path;
  last_is_directory_ = S_ISDIR(entry.mode);
  return entry;
}

// So nothing lies under a file or a symbolic link.
bool IndexReader::follows_its_directory(std::string_view path) const {
  const std::string_view directory = split_last_name(path).first;
  return directory.empty() ||
         (is_within(last_path_, directory) && (last_path_ != directory || last_is_directory_));
}

// Returns false if the line in hand is not about that entry.
bool IndexReader::read_detail(IndexEntry& entry, Extras& extras) {
  if (first_word_ == "cell") {
    Cell cell{.offset = words_.number(entry.size), .length = words_.number(max_cell_size)};
    for (std::uint32_t* field : {&cell.pack, &cell.pack_offset, &cell.stored_length}) {
      *field = words_.number<std::uint32_t>();
    }
    words_.require(!words_.hex(cell.print) || !head_.print_keys.empty());
    add_cell(entry, cell);
  } else if (first_word_ == "target") {
    extras.target = text_without_nul();
  } else if (first_word_ == "attribute") {
    read_attribute(text_without_nul(), extras);
  } else if (first_word_ == "mount-point") {
    extras.is_mount_point = true;
  } else {
    return false;
  }
  return true;
}

bool IndexReader::read_format_one_detail(IndexEntry& entry, Extras& extras) {
  if (first_word_ == "extent") {
    const Range range{words_.number(entry.size), words_.number(max_pack_size)};
    const auto pack = words_.number<std::uint32_t>();
    const std::uint64_t pack_offset = words_.number(max_pack_size - 1);
    words_.require(range.length != 0);
    for (std::uint64_t at = range.offset; at < range.end(); at = entry.cells.back().end()) {
      const auto length = static_cast<std::uint32_t>(
          std::min<std::uint64_t>(range.end() - at, max_cell_size - at % max_cell_size));
      add_cell(entry, {at, length, length, pack,
                       static_cast<std::uint32_t>(pack_offset + (at - range.offset))});
    }
    return true;
  }
  if (first_word_ != "inode" && first_word_ != "attribute") {
    return first_word_ == "target" && read_detail(entry, extras);
  }
  constexpr std::string_view inode_attribute = "counterchain.inode";
  std::string name = first_word_ == "inode" ? std::string(inode_attribute) : text_without_nul();
  if (name == inode_attribute) {
    entry.inode = words_.number();
  } else if (name == "counterchain.mount-point") {
    extras.is_mount_point = !words_.word().empty();
  } else {
    read_attribute(std::move(name), extras);
  }
  return true;
}

void IndexReader::read_attribute(std::string name, Extras& extras) {
  const auto& added = extras.attributes.emplace_back(std::move(name), words_.unescaped());
  attribute_bytes_ += sizeof added + added.first.size() + added.second.size();
  require_at_most(max_attribute_bytes, attribute_bytes_, "bytes of attributes on a file", words_);
}

void IndexReader::add_cell(IndexEntry& entry, const Cell& cell) {
  words_.require(cell.stored_length != 0 && cell.stored_length <= cell.length &&
                 cell.end() <= entry.size &&
                 (entry.cells.empty() || entry.cells.back().end() <= cell.offset) &&
                 cell.pack < head_.packs.size() && cell.pack_end() <= head_.packs[cell.pack].size);
  count_cells(1);
  entry.cells.push_back(cell);
}

void IndexReader::count_cells(std::uint64_t more) {
  require_at_most(max_cells, cells_read_ += more, "cells", words_);
}

void IndexReader::join_links(IndexEntry& entry) {
  if (entry.link == 0) {
    return;
  }
  const mode_t type = entry.mode & S_IFMT;
  const auto [first, is_first] = links_.try_emplace(entry.link, type, entry.size, entry.cells);
  // Otherwise extract would take a symbolic link for a file, and follow it.
  words_.require(first->second.type == type && first->second.size == entry.size);
  if (!is_first) {
    count_cells(first->second.cells.size());
    entry.cells = first->second.cells;
  }
}

}  // namespace counterchain
