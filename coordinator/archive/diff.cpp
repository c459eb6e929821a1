#include <fcntl.h>

#include "common/base/text.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/cell_reader.hpp"
#include "coordinator/archive/differences.hpp"
#include "coordinator/archive/scan.hpp"
#include "coordinator/archive/selection.hpp"

namespace counterchain {
namespace {

// Fills its buffer from that offset of a file, or returns false.
using ReadFile = std::function<bool(std::uint64_t, MutableBytes)>;

// A snapshot that is being compared.
class Side {
 public:
  Side(Store& store, std::string_view which)
      : store_(store), file_(store.open(select_snapshot(store, which))) {}

  const IndexHead& head() const { return file_->reader.head(); }
  Entries entries() const { return std::bind_front(&IndexReader::next, &file_->reader); }

  ReadFile reader_of(const IndexEntry& file) {
    return [this, &file](std::uint64_t offset, MutableBytes out) {
      cells_.read(file, offset, out);
      return true;
    };
  }

  // Whether a file of the same size, which is zero outside those ranges, holds what this one does.
  // Only a cell without a fingerprint has to be read from its pack.
  bool holds(const IndexEntry& file, const std::vector<Range>& other_data, const ReadFile& read) {
    const auto is_zero = [&](std::uint64_t at, std::uint64_t end) {
      for (; at < end; at += max_cell_size) {
        store_.caller().pulse();
        const MutableBytes bytes = other_.bytes().first(std::min(end - at, other_.size()));
        if (!read(at, bytes) || text_of(bytes).find_first_not_of('\0') != std::string_view::npos) {
          return false;
        }
      }
      return true;
    };
    const auto is_zero_in_holes = [&](const Range& range) {
      std::uint64_t at = range.offset;
      for (auto cell = std::ranges::upper_bound(file.cells, at, {}, &Cell::end);
           cell != file.cells.end() && cell->offset < range.end(); at = cell++->end()) {
        if (!is_zero(at, cell->offset)) {
          return false;
        }
      }
      return is_zero(at, range.end());
    };
    return std::ranges::all_of(other_data, is_zero_in_holes) &&
           std::ranges::all_of(file.cells,
                               [&](const Cell& cell) { return has_cell(file, cell, read); });
  }

 private:
  bool has_cell(const IndexEntry& file, const Cell& cell, const ReadFile& read) {
    store_.caller().pulse();
    const MutableBytes other = other_.bytes().first(cell.length);
    if (!read(cell.offset, other)) {
      return false;
    }
    if (cell.print != no_print) {
      return print_of(head().print_keys.view(), other) == cell.print;
    }
    const Buffer own(cell.length);
    cells_.read(file, cell.offset, own.bytes());
    return text_of(own.bytes()) == text_of(other);
  }

  Store& store_;
  std::unique_ptr<IndexFile> file_;
  CellReader cells_{[this](std::uint32_t pack) { return store_.open_pack(head().packs[pack]); }};
  Buffer other_{max_cell_size};
};

void compare_snapshots(Side& from, Side& to,
                       const std::function<void(const ArchiveChange&)>& visit) {
  const bool share_keys = from.head().print_keys == to.head().print_keys;
  const auto are_comparable = [](const Cell& a, const Cell& b) {
    return a.offset == b.offset && a.length == b.length && a.print != no_print &&
           b.print != no_print;
  };
  const auto have_same_content = [&](const IndexEntry& before, const IndexEntry& after) {
    if (share_keys && std::ranges::equal(before.cells, after.cells, are_comparable)) {
      return std::ranges::equal(before.cells, after.cells, {}, &Cell::print, &Cell::print);
    }
    if (lie_alike(before, from.head(), after, to.head())) {
      return true;
    }
    std::vector<Range> data;
    data.reserve(after.cells.size());
    for (const Cell& cell : after.cells) {
      data.push_back({cell.offset, cell.length});
    }
    return from.holds(before, data, to.reader_of(after));
  };
  compare_entries(from.entries(), to.entries(), have_same_content, visit);
}

// What cannot be read is named, and is no difference.
ArchiveOutcome compare_with_tree(Side& from, Tree& tree, const ScanRules& rules,
                                 const std::function<void(const ArchiveChange&)>& visit) {
  Revision found = scan(tree, {}, {}, rules);
  found.to_read.clear();
  for (const Revision::Change& link : found.links) {
    found.index.entries[link.entry].extras = found.index.entries[link.original].extras;
  }
  FileFailures& failures = tree.failures();
  File file;
  const Entries listed = entries_of(found.index);
  const auto next_opened = [&] {
    std::optional<IndexEntry> entry = listed();
    if (entry && S_ISREG(entry->mode)) {
      failures.attempt(entry->path, [&] {
        tree.complete(*entry, attributes_of(file = tree.open(entry->path, O_RDONLY)));
      });
    }
    return entry;
  };
  const auto have_same_content = [&](const IndexEntry& before, const IndexEntry& after) {
    return failures.has(after.path) ||
           from.holds(before, data_in(file, after.size), [&](std::uint64_t at, MutableBytes out) {
             bool is_whole = false;
             failures.attempt(after.path, [&] { is_whole = file.read(out, at) == out.size(); });
             return is_whole;
           });
  };
  compare_entries(from.entries(), next_opened, have_same_content, [&](const ArchiveChange& each) {
    std::string_view path = each.path;
    while (!path.empty() && (each.change == "added" || !failures.has(std::string(path)))) {
      path = split_last_name(path).first;
    }
    if (path.empty()) {
      visit(each);
    }
  });
  failures.warn_of_shortfalls();
  return {.failures = failures.causes()};
}

}  // namespace

ArchiveOutcome diff_archive(const fs::path& archive, const Comparing& comparing,
                            const Access& access, const Caller& caller,
                            const std::function<void(const ArchiveChange&)>& visit) {
  Store store(require_committed(archive), Store::Use::reading, access, caller);
  Side before(store, comparing.from);
  const std::string& to = comparing.to;
  const bool is_snapshot = may_name_a_snapshot(to) &&
                           (!is_there(to) || or_nothing([&] {
                                               return std::optional(select_snapshot(store, to));
                                             }).has_value());
  if (!is_snapshot) {
    Tree tree(to, caller);
    return compare_with_tree(before, tree, {archive, comparing.exclude, comparing.one_file_system},
                             visit);
  }
  if (is_there(to)) {
    throw Error(
        Failure::usage,
        fmt::format("'{}' names a snapshot, and also something in this directory", printable(to)),
        fmt::format("write ./{} for that, or the snapshot's whole ID", printable(to)));
  }
  Side after(store, to);
  compare_snapshots(before, after, visit);
  return {};
}

}  // namespace counterchain
