#include "coordinator/archive/index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "common/base/beneath.hpp"
#include "common/base/letters.hpp"
#include "common/base/text.hpp"

namespace counterchain {

void IndexEntry::take_status(const struct stat& status) {
  mode = status.st_mode;
  owner = status.st_uid;
  group = status.st_gid;
  size = S_ISREG(mode) ? status.st_size : 0;
  modified = status.st_mtim;
  changed_nanoseconds = nanoseconds_of(status.st_ctim);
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
  const auto as_listed = [](const IndexEntry& entry) { return escaped_text(entry.path); };
  const std::size_t listed = path.find('\\') == std::string::npos
                                 ? none
                                 : std::ranges::find(entries, path, as_listed) - entries.begin();
  if (own != none && listed != none) {
    throw Error(
        Failure::usage,
        fmt::format("'{}' is one member's name, and how another's is shown", plain_text(member)),
        "double each backslash for the first, or give the second's own bytes");
  }
  if (member.empty() || std::min(own, listed) == none) {
    throw Error(Failure::usage, fmt::format("the archive has no '{}'", plain_text(member)),
                {"members are relative to the directory that was archived, as {} shows them",
                 Subcommand{"list"}});
  }
  return std::min(own, listed);
}

std::uint64_t Index::origin_of(const IndexEntry& file) const {
  if (file.inode() != 0) {
    return file.inode();
  }
  const std::optional<std::size_t> directory = number_of(split_last_name(file.path).first);
  return directory ? entries[*directory].inode() : 0;
}

std::vector<std::uint64_t> Index::live_bytes() const {
  std::vector<std::uint64_t> live(packs.size());
  std::unordered_set<std::uint32_t> links;
  for (const IndexEntry& entry : entries) {
    if (entry.link == 0 || links.insert(entry.link).second) {
      for (const Extent& extent : entry.extents) {
        live[extent.pack] += extent.length;
      }
    }
  }
  return live;
}

std::vector<bool> Index::packs_in_use() const {
  std::vector<bool> used(packs.size());
  for (const IndexEntry& entry : entries) {
    for (const Extent& extent : entry.extents) {
      used[extent.pack] = true;
    }
  }
  return used;
}

void Index::forget_unused_packs() {
  const std::vector<bool> used = packs_in_use();
  std::vector<std::size_t> numbers;
  for (StoredPack& pack : std::exchange(packs, {})) {
    const bool stays = used[numbers.size()];
    numbers.push_back(packs.size());
    if (stays) {
      packs.push_back(std::move(pack));
    }
  }
  for (IndexEntry& entry : entries) {
    for (Extent& extent : entry.extents) {
      extent.pack = numbers[extent.pack];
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
