#include "coordinator/archive/index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/base/beneath.hpp"
#include "common/base/letters.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

// The one path that `list` shows so, if there can be any.
std::optional<std::string> path_listed_as(std::string_view shown) {
  std::string path;
  for (std::string_view rest = shown; !rest.empty();) {
    if (std::uint8_t byte = 0; rest.starts_with("\\x") && rest.size() >= 4) {
      std::from_chars(rest.data() + 2, rest.data() + 4, byte, 16);
      path += static_cast<char>(byte);
      rest.remove_prefix(4);
    } else {
      path += rest[0];
      rest.remove_prefix(rest.starts_with("\\\\") ? 2 : 1);
    }
  }
  return escaped_text(path) == shown ? std::optional(path) : std::nullopt;
}

}  // namespace

void IndexEntry::take_status(const struct stat& status) {
  mode = status.st_mode;
  owner = status.st_uid;
  group = status.st_gid;
  size = S_ISREG(mode) ? status.st_size : 0;
  modified = status.st_mtim;
  changed_nanoseconds = nanoseconds_of(status.st_ctim);
  inode = status.st_ino;
}

// Some mounts have no ctime of their own.
bool IndexEntry::has_status_of(const IndexEntry& other) const {
  return stamp() == other.stamp() && mode == other.mode && owner == other.owner &&
         group == other.group;
}

std::string_view IndexEntry::type() const {
  if (S_ISDIR(mode)) {
    return "directory";
  }
  return S_ISLNK(mode) ? "symlink" : "file";
}

void IndexEntry::set_extras(Extras own, std::shared_ptr<const Extras>& latest) {
  if (own == Extras()) {
    extras.reset();
    return;
  }
  if (!latest || *latest != own) {
    latest = std::make_shared<Extras>(std::move(own));
  }
  extras = latest;
}

void IndexHead::count(const IndexEntry& entry) {
  files += S_ISDIR(entry.mode) ? 0 : 1;
  bytes += entry.size;
}

std::optional<std::size_t> Index::number_of(std::string_view path) const {
  const auto found = std::ranges::lower_bound(entries, path, comes_before, &IndexEntry::path);
  if (found == entries.end() || found->path != path) {
    return std::nullopt;
  }
  return found - entries.begin();
}

std::size_t Index::end_of(std::size_t number) const {
  const auto is_no_later = [&top = entries[number].path](const IndexEntry& entry) {
    return comes_before(entry.path, top) || is_within(entry.path, top);
  };
  return std::ranges::partition_point(entries, is_no_later) - entries.begin();
}

std::size_t Index::find(std::string_view member) const {
  const std::string path = normal_path(member);
  const std::size_t none = entries.size();
  const std::size_t own = number_of(path).value_or(none);
  const std::optional<std::string> unescaped =
      path.find('\\') == std::string::npos ? std::nullopt : path_listed_as(path);
  const std::size_t listed = unescaped ? number_of(*unescaped).value_or(none) : none;
  if (own != none && listed != none) {
    throw Error(
        Failure::usage,
        fmt::format("'{}' is one member's name, and how another's is shown", plain_text(member)),
        "double each backslash for the first, or give the second's own bytes");
  }
  if (member.empty() || std::min(own, listed) == none) {
    throw Error(Failure::usage, fmt::format("the snapshot has no '{}'", plain_text(member)),
                {"members are relative to the directory that was archived, as {} shows them",
                 Subcommand{"list"}});
  }
  return std::min(own, listed);
}

std::vector<Range> Index::ranges_of(const std::vector<std::string>& members) const {
  if (members.empty()) {
    return {{0, entries.size()}};
  }
  std::vector<std::size_t> numbers;
  numbers.reserve(members.size());
  for (const std::string& member : members) {
    numbers.push_back(find(member));
  }
  std::ranges::sort(numbers);
  std::vector<Range> ranges;
  for (const std::size_t number : numbers) {
    if (ranges.empty() || number >= ranges.back().end()) {
      ranges.push_back({number, end_of(number) - number});
    }
  }
  return ranges;
}

std::vector<bool> Index::within(const std::vector<std::string>& members) const {
  std::vector<bool> chosen(entries.size());
  for (const auto [first, count] : ranges_of(members)) {
    std::fill_n(chosen.begin() + static_cast<std::ptrdiff_t>(first), count, true);
  }
  return chosen;
}

void Index::forget_unused_packs() {
  std::vector<bool> used(packs.size());
  for (const IndexEntry& entry : entries) {
    for (const Cell& cell : entry.cells) {
      used[cell.pack] = true;
    }
  }
  std::vector<std::uint32_t> numbers;
  for (StoredPack& pack : std::exchange(packs, {})) {
    const bool stays = used[numbers.size()];
    numbers.push_back(static_cast<std::uint32_t>(packs.size()));
    if (stays) {
      packs.push_back(std::move(pack));
    }
  }
  for (IndexEntry& entry : entries) {
    for (Cell& cell : entry.cells) {
      cell.pack = numbers[cell.pack];
    }
  }
}

bool comes_before(std::string_view a, std::string_view b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  const auto rank = [](char letter) {
    return letter == '/' ? -1 : int{static_cast<std::uint8_t>(letter)};
  };
  return in_b != b.end() && (in_a == a.end() || rank(*in_a) < rank(*in_b));
}

std::string normal_path(std::string_view path) {
  std::string normal;
  for (const std::string_view name : split(path, '/')) {
    if (!name.empty() && name != ".") {
      normal.append(normal.empty() ? "" : "/").append(name);
    }
  }
  return normal;
}

}  // namespace counterchain
