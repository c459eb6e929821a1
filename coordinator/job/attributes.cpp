#include "coordinator/job/attributes.hpp"

#include <linux/limits.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cerrno>

#include "common/base/text.hpp"

namespace counterchain {
namespace {

template <typename Where, typename List, typename Get>
Attributes read_all(Where where, List list, Get get, const std::string& file_name) {
  const auto fail = [&] { throw_system_error("cannot read the attributes of " + file_name); };
  // The kernel allocates all the room that it is offered, and most files have none.
  if (const ssize_t size = list(where, nullptr, 0); size == 0 || (size < 0 && errno == ENOTSUP)) {
    return {};
  }
  std::string room(XATTR_SIZE_MAX, '\0');
  const ssize_t listed = list(where, room.data(), room.size());
  if (listed < 0) {
    fail();
  }
  const std::string names = room.substr(0, listed);
  Attributes attributes;
  for (const std::string_view name : split(names, '\0')) {
    if (name.empty()) {
      continue;
    }
    if (const ssize_t size = get(where, std::string(name).c_str(), room.data(), room.size());
        size >= 0) {
      attributes.emplace_back(name, room.substr(0, size));
    } else if (errno != ENODATA && errno != ENOTSUP) {
      fail();
    }
  }
  std::ranges::sort(attributes);
  return attributes;
}

}  // namespace

Attributes attributes_of(const File& file) {
  return read_all(file.descriptor(), flistxattr, fgetxattr, file.name());
}

Attributes attributes_of(const std::string& path, const std::string& name) {
  return read_all(path.c_str(), llistxattr, lgetxattr, name);
}

}  // namespace counterchain
