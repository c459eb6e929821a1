#include "coordinator/archive/index_text.hpp"

#include <fmt/compile.h>
#include <linux/limits.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <unordered_map>

#include "common/base/beneath.hpp"
#include "common/task/task.hpp"

namespace counterchain {
namespace {

// No file system has attributes of these names.
constexpr std::string_view inode_attribute = "counterchain.inode";
constexpr std::string_view mount_point_attribute = "counterchain.mount-point";

std::string_view first_word_of(IndexKind kind) {
  return kind == IndexKind::archive ? "counterchain-archive" : "counterchain-journal";
}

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
  if (entry.inode() != 0 && S_ISDIR(entry.mode)) {
    fmt::format_to(out, "inode {}\n", entry.inode());
  } else if (entry.inode() != 0) {
    fmt::format_to(out, "attribute {} {}\n", inode_attribute, entry.inode());
  }
  if (entry.more().is_mount_point) {
    fmt::format_to(out, "attribute {} 1\n", mount_point_attribute);
  }
  if (S_ISLNK(entry.mode)) {
    fmt::format_to(out, "target");
    add_escaped(entry.more().target, text);
    text.push_back('\n');
  }
  for (const auto& [name, value] : entry.more().attributes) {
    fmt::format_to(out, "attribute");
    add_escaped(name, text);
    add_escaped(value, text);
    text.push_back('\n');
  }
}

bool is_hex(std::string_view text, std::size_t bytes) {
  return text.size() == 2 * bytes &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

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

// The words of a text, a line at a time.
class Words {
 public:
  Words(Input& text, const Caller& caller) : text_(text), caller_(caller) {}

  void require(bool sound) const {
    if (!sound) {
      throw Error(Failure::damaged,
                  fmt::format("{} is malformed at line {}", text_.name(), line_number_));
    }
  }

  bool next_line() {
    require(line_.empty());
    ++line_number_;
    std::size_t end = held_.find('\n', next_);
    if (end == std::string::npos) {
      read_more();
      if (held_.empty()) {
        return false;
      }
      end = held_.find('\n');
      require(end != std::string::npos);
    }
    line_ = std::string_view(held_).substr(next_, end + 1 - next_);
    next_ = end + 1;
    return true;
  }

  std::string_view word() {
    require(!line_.empty());
    const std::string_view word = line_.substr(0, std::min(line_.find(' '), line_.size() - 1));
    line_.remove_prefix(word.size() + 1);
    return word;
  }

  template <typename Number = std::uint64_t>
  Number number(Number most = std::numeric_limits<Number>::max(), int base = 10) {
    const auto value = parsed<Number>(word(), base);
    require(value <= most);
    return value;
  }

  std::string unescaped() {
    std::string_view rest = word();
    std::string bytes;
    for (std::size_t at = 0; (at = rest.find('%')) != std::string_view::npos;) {
      require(at + 3 <= rest.size());
      bytes.append(rest.substr(0, at));
      bytes += static_cast<char>(parsed<std::uint8_t>(rest.substr(at + 1, 2), 16));
      rest.remove_prefix(at + 3);
    }
    bytes.append(rest);
    return bytes;
  }

 private:
  template <typename Number>
  Number parsed(std::string_view digits, int base) const {
    Number value = 0;
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value, base);
    require(problem == std::errc() && end == digits.end());
    return value;
  }

  void read_more() {
    constexpr std::size_t longest_line = 4 * std::size_t{XATTR_SIZE_MAX};
    caller_.pulse();
    held_.erase(0, std::exchange(next_, 0));
    const Buffer more = text_.take(offset_, longest_line, 0);
    held_.append(text_of(more.bytes()));
    offset_ += more.size();
  }

  Input& text_;
  const Caller& caller_;
  std::uint64_t offset_ = 0;
  std::uint64_t line_number_ = 0;
  std::string held_;
  std::size_t next_ = 0;
  // What is left of it, with its newline.
  std::string_view line_;
};

class IndexReader {
 public:
  IndexReader(Input& text, IndexKind kind, const Caller& caller)
      : words_(text, caller), kind_(kind) {
    words_.require(words_.next_line() && words_.word() == first_word_of(kind));
    if (const std::uint64_t version = words_.number(); version != 1) {
      throw Error(Failure::usage,
                  fmt::format("{} is of version {}, which is not known", text.name(), version),
                  "upgrade counterchain");
    }
    index_.generation = words_.number(largest);
    count_ = words_.number();
    if (count_ > max_entries) {
      throw Error(Failure::usage, fmt::format("{} has {} entries, and the limit is {}", text.name(),
                                              count_, max_entries));
    }
  }

  std::uint64_t generation() const { return index_.generation; }

  Index read() {
    while (words_.next_line()) {
      const std::string_view word = words_.word();
      if (word == "pack") {
        read_pack();
      } else if (word == "extent") {
        read_extent();
      } else if (word == "target") {
        words_.require(S_ISLNK(latest().mode));
        extras_.target = text_without_nul();
      } else if (word == "inode") {
        words_.require(S_ISDIR(latest().mode));
        extras_.inode = words_.number();
      } else if (word == "attribute") {
        read_attribute();
      } else {
        end_entry();
        read_entry(word);
      }
    }
    end_entry();
    words_.require(index_.entries.size() == count_);
    return std::move(index_);
  }

 private:
  static constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();

  IndexEntry& latest() {
    words_.require(!index_.entries.empty());
    return index_.entries.back();
  }

  std::string text_without_nul() {
    std::string text = words_.unescaped();
    words_.require(!text.empty() && text.find('\0') == std::string::npos);
    return text;
  }

  void read_attribute() {
    words_.require(!index_.entries.empty());
    std::string name = text_without_nul();
    if (name == inode_attribute) {
      extras_.inode = words_.number();
      return;
    }
    std::string value = words_.unescaped();
    if (name == mount_point_attribute) {
      extras_.is_mount_point = true;
    } else {
      extras_.attributes.emplace_back(std::move(name), std::move(value));
    }
  }

  void read_pack() {
    StoredPack pack{std::string(words_.word()), words_.number<std::uint64_t>(max_task_size),
                    words_.number()};
    const std::string_view mac = words_.word();
    words_.require(is_pack_name(pack.name) && pack.size != 0 && is_hex(mac, pack.mac.size()));
    copy_bytes(from_hex(mac), pack.mac);
    index_.packs.push_back(std::move(pack));
  }

  void read_extent() {
    IndexEntry& file = latest();
    const Extent extent{{words_.number(file.size), words_.number(file.size)},
                        words_.number(),
                        words_.number(largest)};
    words_.require(extent.length != 0 && extent.end() <= file.size &&
                   (file.extents.empty() || file.extents.back().end() <= extent.offset) &&
                   extent.pack < index_.packs.size() &&
                   extent.pack_offset + extent.length <= index_.packs[extent.pack].size);
    file.extents.push_back(extent);
  }

  void read_entry(std::string_view type) {
    IndexEntry entry{words_.unescaped()};
    for (const mode_t mode : {S_IFREG, S_IFDIR, S_IFLNK}) {
      entry.mode = mode;
      if (entry.type() == type) {
        break;
      }
    }
    words_.require(entry.type() == type && index_.entries.size() < count_);
    if (entry.path == "." && S_ISDIR(entry.mode)) {
      entry.path.clear();
    } else {
      words_.require(is_sound_path(entry.path));
    }
    entry.size = words_.number(S_ISREG(entry.mode) ? largest : 0);
    entry.mode |= words_.number<mode_t>(ALLPERMS, 8);
    entry.owner = words_.number<uid_t>();
    entry.group = words_.number<gid_t>();
    entry.modified = {words_.number<time_t>(), words_.number<std::uint32_t>(999'999'999)};
    entry.changed_nanoseconds = words_.number<std::int64_t>();
    entry.link = words_.number<std::uint32_t>(S_ISDIR(entry.mode) ? 0 : UINT32_MAX);
    // Otherwise extract would take a symbolic link for a file, and follow it.
    words_.require(entry.link == 0 ||
                   link_types_.emplace(entry.link, entry.type()).first->second == type);
    words_.require(index_.entries.empty() || comes_before(latest().path, entry.path));
    words_.require(kind_ == IndexKind::journal || follows_its_directory(entry.path));
    index_.entries.push_back(std::move(entry));
  }

  // So nothing lies under a file or a symbolic link.
  bool follows_its_directory(std::string_view path) const {
    const std::string_view directory = split_last_name(path).first;
    if (directory.empty() || index_.entries.empty()) {
      return directory.empty();
    }
    const IndexEntry& before = index_.entries.back();
    return is_within(before.path, directory) && (before.path != directory || S_ISDIR(before.mode));
  }

  void end_entry() {
    if (!index_.entries.empty()) {
      words_.require(!S_ISLNK(latest().mode) || !extras_.target.empty());
      latest().set_extras(std::exchange(extras_, {}), shared_extras_);
    }
  }

  Words words_;
  IndexKind kind_;
  std::uint64_t count_ = 0;
  Index index_;
  Extras extras_;
  std::shared_ptr<const Extras> shared_extras_;
  std::unordered_map<std::uint32_t, std::string_view> link_types_;
};

}  // namespace

bool is_pack_name(std::string_view name) { return is_hex(name, 16); }

void write_index(const Index& index, IndexKind kind, const std::function<void(ByteView)>& write) {
  fmt::memory_buffer text;
  const auto flush = [&] {
    write(bytes_of({text.data(), text.size()}));
    text.clear();
  };
  fmt::format_to(fmt::appender(text), "{} 1 {} {}\n", first_word_of(kind), index.generation,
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

Index read_index(Input& text, IndexKind kind, const Caller& caller) {
  return IndexReader(text, kind, caller).read();
}

std::uint64_t read_generation(Input& text) {
  return IndexReader(text, IndexKind::archive, {}).generation();
}

}  // namespace counterchain
