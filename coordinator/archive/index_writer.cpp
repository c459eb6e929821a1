#include <fmt/compile.h>

#include "coordinator/archive/index_text.hpp"

namespace counterchain {

std::string_view first_word_of(IndexKind kind) {
  constexpr std::array words{"counterchain-snapshot", "counterchain-journal",
                             "counterchain-archive"};
  return words.at(static_cast<std::size_t>(kind));
}

IndexWriter::IndexWriter(const IndexHead& head, std::uint64_t entries, IndexKind kind, Write write)
    : write_(std::move(write)) {
  const fmt::appender out(text_);
  fmt::format_to(out, "{} 2 {} {}\nrun {} {}", first_word_of(kind), head.id.text(), entries,
                 head.time.tv_sec, head.time.tv_nsec);
  add_escaped(head.host);
  add_escaped(head.source);
  fmt::format_to(out, " {}\ntotals {} {} {} {}\nfingerprint-keys", head.lineage.text(), head.files,
                 head.bytes, head.bytes_stored, head.files_failed);
  add_hex(head.print_keys.view());
  end_line();
  for (const StoredPack& pack : head.packs) {
    fmt::format_to(out, FMT_COMPILE("pack {} {} {}"), pack.name, pack.size, pack.stored_size);
    add_hex(pack.mac);
    add_escaped(pack.run.text());
    end_line();
  }
}

void IndexWriter::add(const IndexEntry& entry) {
  const fmt::appender out(text_);
  std::uint32_t link = 0;
  bool is_first_name = true;
  if (entry.link != 0) {
    const auto [known, is_new] = links_.try_emplace(entry.link, links_.size() + 1);
    link = known->second;
    is_first_name = is_new;
  }
  text_.append(entry.type());
  add_escaped(entry.path.empty() ? std::string_view(".") : entry.path);
  fmt::format_to(out, FMT_COMPILE(" {} {:o} {} {} {} {} {} {} {}"), entry.size,
                 entry.mode & ALLPERMS, entry.owner, entry.group, entry.modified.tv_sec,
                 entry.modified.tv_nsec, entry.changed_nanoseconds, link, entry.inode);
  end_line();
  for (const Cell& cell : std::span(entry.cells).first(is_first_name ? entry.cells.size() : 0)) {
    fmt::format_to(out, FMT_COMPILE("cell {} {} {} {} {}"), cell.offset, cell.length, cell.pack,
                   cell.pack_offset, cell.stored_length);
    add_hex(cell.print == no_print ? ByteView() : cell.print);
    end_line();
  }
  if (entry.more().is_mount_point) {
    fmt::format_to(out, "mount-point\n");
  }
  if (S_ISLNK(entry.mode)) {
    fmt::format_to(out, "target");
    add_escaped(entry.more().target);
    end_line();
  }
  for (const auto& [name, value] : entry.more().attributes) {
    fmt::format_to(out, "attribute");
    add_escaped(name);
    add_escaped(value);
    end_line();
  }
}

void IndexWriter::flush() {
  write_(bytes_of({text_.data(), text_.size()}));
  text_.clear();
}

void IndexWriter::add_escaped(std::string_view field) {
  text_.push_back(' ');
  for (const char letter : field) {
    if (const auto code = static_cast<std::uint8_t>(letter);
        code <= ' ' || code == 0x7f || code == '%') {
      fmt::format_to(fmt::appender(text_), "%{:02x}", code);
    } else {
      text_.push_back(letter);
    }
  }
}

void IndexWriter::add_hex(ByteView bytes) {
  text_.append(std::string_view(bytes.empty() ? " -" : " "));
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    fmt::format_to(fmt::appender(text_), FMT_COMPILE("{:016x}"), load_be64(&bytes[at]));
  }
}

void IndexWriter::end_line() {
  text_.push_back('\n');
  if (text_.size() > 64 * kibibyte) {
    flush();
  }
}

void write_index(const Index& index, IndexKind kind, IndexWriter::Write write) {
  IndexWriter writer(index, index.entries.size(), kind, std::move(write));
  for (const IndexEntry& entry : index.entries) {
    writer.add(entry);
  }
  writer.flush();
}

}  // namespace counterchain
