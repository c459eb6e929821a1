#include "common/base/attributes.hpp"

#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "common/base/text.hpp"

namespace counterchain {
namespace {

// Some SMB servers say ENODATA where there are none to list.
int problem_in(int error_number) {
  return error_number == ENOTSUP || error_number == ENODATA ? 0 : error_number;
}

template <typename Where, typename List, typename Get>
FoundAttributes read_all(Where where, List list, Get get) {
  // The kernel allocates all the room that it is offered, and most files have none.
  if (const ssize_t size = list(where, nullptr, 0); size <= 0) {
    return {.problem = size == 0 ? 0 : problem_in(errno)};
  }
  std::string room(XATTR_SIZE_MAX, '\0');
  const ssize_t listed = list(where, room.data(), room.size());
  if (listed < 0) {
    return {.problem = problem_in(errno)};
  }
  const std::string names = room.substr(0, listed);
  FoundAttributes found;
  for (const std::string_view name : split(names, '\0')) {
    if (name.empty()) {
      continue;
    }
    if (const ssize_t size = get(where, std::string(name).c_str(), room.data(), room.size());
        size >= 0) {
      found.readable.emplace_back(name, room.substr(0, size));
    } else if (found.problem == 0) {
      found.problem = problem_in(errno);
    }
  }
  std::ranges::sort(found.readable);
  return found;
}

constexpr std::string_view posix_access = "system.posix_acl_access";
constexpr std::string_view posix_default = "system.posix_acl_default";

// `visit` may change the entries.
template <typename Visit>
void for_each_posix_entry(std::string& acl, const Visit& visit) {
  posix_acl_xattr_entry entry{};
  for (std::size_t at = sizeof(posix_acl_xattr_header); at + sizeof entry <= acl.size();
       at += sizeof entry) {
    std::memcpy(&entry, &acl[at], sizeof entry);
    visit(entry);
    std::memcpy(&acl[at], &entry, sizeof entry);
  }
}

// The old group's members become others, and the new one's may have been anyone. So both get what
// all of those had. Returns that.
mode_t level_group_and_others(std::string& acl) {
  std::uint16_t least = S_IRWXO;
  for_each_posix_entry(acl, [&](const posix_acl_xattr_entry& entry) {
    least &= entry.e_tag == ACL_USER_OBJ || entry.e_tag == ACL_USER ? S_IRWXO : entry.e_perm;
  });
  for_each_posix_entry(acl, [&](posix_acl_xattr_entry& entry) {
    entry.e_perm = entry.e_tag == ACL_GROUP_OBJ || entry.e_tag == ACL_OTHER ? least : entry.e_perm;
  });
  return least;
}

// Under an ACL, the mode's group bits are only a mask. Those whom it names become the group or
// others.
mode_t mode_in_place_of(std::string acl, mode_t mode) {
  const mode_t mask = (mode & S_IRWXG) >> 3;
  mode_t group = mask;
  mode_t others = mode & S_IRWXO;
  for_each_posix_entry(acl, [&](const posix_acl_xattr_entry& entry) {
    group &= entry.e_tag == ACL_USER || entry.e_tag == ACL_GROUP_OBJ ? entry.e_perm : S_IRWXO;
    others &= entry.e_tag == ACL_USER || entry.e_tag == ACL_GROUP ? entry.e_perm & mask : S_IRWXO;
  });
  return (mode & ~(S_IRWXG | S_IRWXO)) | group << 3 | others;
}

// An NFSv4 server shows every mode as such a list, in the XDR of RFC 7530, section 6.2.1.
bool only_repeats(mode_t mode, std::string_view list) {
  constexpr std::uint32_t allow = 0;
  constexpr std::uint32_t deny = 1;
  constexpr std::uint32_t inheritance = 0xf;
  const auto take = [&](std::size_t size) {
    const std::string_view taken = list.substr(0, size);
    list.remove_prefix(std::min(list.size(), (size + 3) / 4 * 4));
    return taken;
  };
  const auto number = [&] {
    std::uint32_t value = 0;
    for (const char byte : take(4)) {
      value = value << 8 | static_cast<std::uint8_t>(byte);
    }
    return value;
  };
  mode_t decided = 0;
  mode_t allowed = 0;
  for (std::uint32_t left = number(); left != 0; --left) {
    const std::uint32_t type = number();
    const std::uint32_t flags = number();
    const std::uint32_t mask = number();
    const std::string_view who = take(number());
    const mode_t classes = (who == "OWNER@" ? 0100 : 0) | (who == "GROUP@" ? 0010 : 0) |
                           (who == "EVERYONE@" ? 0111 : 0);
    if (classes == 0 || (type != allow && type != deny) || (flags & inheritance) != 0) {
      return false;
    }
    // Its bits for reading, writing and executing.
    const mode_t bits = classes * ((mask & 1) << 2 | (mask & 2) | (mask & 0x20) >> 5);
    allowed |= type == allow ? bits & ~decided : 0;
    decided |= bits;
  }
  // The owner can give themselves any right.
  return ((allowed ^ mode) & (S_IRWXG | S_IRWXO)) == 0;
}

}  // namespace

FoundAttributes attributes_of(const File& file) {
  return read_all(file.descriptor(), flistxattr, fgetxattr);
}

FoundAttributes attributes_of(const std::string& path) {
  return read_all(path.c_str(), llistxattr, lgetxattr);
}

bool is_acl(std::string_view attribute) { return attribute.starts_with("system."); }

Rights::Rights(mode_t own_mode, const Attributes& attributes) : mode(own_mode & ALLPERMS) {
  for (const auto& [name, value] : attributes) {
    // Flags come before this one's list.
    const std::size_t start = name == "system.nfs4_dacl" ? 4 : 0;
    const bool is_mode = (name == "system.nfs4_acl" || start != 0) && value.size() > start &&
                         only_repeats(mode, std::string_view(value).substr(start));
    if (is_acl(name) && !is_mode) {
      acls.emplace_back(name, value);
    }
  }
}

void Rights::lose_group() {
  const mode_t least = mode & (mode >> 3) & S_IRWXO;
  mode_t group_and_others = least << 3 | least;
  for (auto& [name, value] : acls) {
    if (name == posix_access) {
      group_and_others = (mode & S_IRWXG) | level_group_and_others(value);
    } else if (name == posix_default) {
      level_group_and_others(value);
    }
  }
  mode = (mode & ~(S_ISGID | S_IRWXG | S_IRWXO)) | group_and_others;
  give_acls([](const std::string& name, const std::string& /*value*/) {
    return name == posix_access || name == posix_default;
  });
}

void Rights::lose_acls() {
  give_acls([](const std::string& /*name*/, const std::string& /*value*/) { return false; });
}

void Rights::give_acls(const std::function<bool(const std::string&, const std::string&)>& set) {
  for (auto& [name, value] : std::exchange(acls, {})) {
    if (set(name, value)) {
      acls.emplace_back(std::move(name), std::move(value));
    } else if (name == posix_access) {
      mode = mode_in_place_of(value, mode);
    } else if (name != posix_default) {
      // Nothing here can tell whom it shuts out.
      mode &= ~(S_IRWXG | S_IRWXO);
    }
  }
}

}  // namespace counterchain
