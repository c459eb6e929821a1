#include <fmt/compile.h>

#include "coordinator/archive/index_text.hpp"

namespace counterchain {
namespace {

void add_escaped(std::string_view field, fmt::memory_buffer& text) {
  text.push_back(' ');
  for (const char letter : field) {
    if (const auto code = static_cast<std::uint8_t>(letter);
        code <= ' ' || code == 0x7f || code == '%') {
      fmt::format_to(fmt::appender(text), "%{:02x}", code);
    } else {
      text.push_back(letter);
    }
  }
}

void add_entry(const IndexEntry& entry, fmt::memory_buffer& text) {
  const fmt::appender out(text);
  text.append(entry.type());
  add_escaped(entry.path.empty() ? std::string_view(".") : entry.path, text);
  fmt::format_to(out, FMT_COMPILE(" {} {:o} {} {} {} {} {} {}\n"), entry.size,
                 entry.mode & ALLPERMS, entry.owner, entry.group, entry.modified.tv_sec,
                 entry.modified.tv_nsec, entry.changed_nanoseconds, entry.link);
  for (const Extent& extent : entry.extents) {
    fmt::format_to(out, FMT_COMPILE("extent {} {} {} {}\n"), extent.offset, extent.length,
                   extent.pack, extent.pack_offset);
  }
  if (!entry.extras) {
    return;
  }
  if (entry.inode() != 0 && S_ISDIR(entry.mode)) {
    fmt::format_to(out, "inode {}\n", entry.inode());
  } else if (entry.inode() != 0) {
    fmt::format_to(out, "attribute {} {}\n", inode_attribute, entry.inode());
  }
  if (entry.is_mount_point()) {
    fmt::format_to(out, "attribute {} 1\n", mount_point_attribute);
  }
  if (S_ISLNK(entry.mode)) {
    fmt::format_to(out, "target");
    add_escaped(entry.extras->target, text);
    text.push_back('\n');
  }
  for (const auto& [name, value] : entry.extras->attributes) {
    fmt::format_to(out, "attribute");
    add_escaped(name, text);
    add_escaped(value, text);
    text.push_back('\n');
  }
}

}  // namespace

void write_index(const Index& index, IndexKind kind, const std::function<void(ByteView)>& write) {
  fmt::memory_buffer text;
  const auto flush = [&] {
    write(bytes_of({text.data(), text.size()}));
    text.clear();
  };
  fmt::format_to(fmt::appender(text), "counterchain-{} 1 {} {}\n",
                 kind == IndexKind::archive ? "archive" : "journal", index.generation,
                 index.entries.size());
  for (const StoredPack& pack : index.packs) {
    fmt::format_to(fmt::appender(text), "pack {} {} {} {}\n", pack.name, pack.size,
                   pack.stored_size, to_hex(pack.mac));
  }
  for (const IndexEntry& entry : index.entries) {
    add_entry(entry, text);
    if (text.size() > 64 * kibibyte) {
      flush();
    }
  }
  flush();
}

}  // namespace counterchain
