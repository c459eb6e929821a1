#include "coordinator/job/attributes.hpp"

#include <linux/limits.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cerrno>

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

}  // namespace

FoundAttributes attributes_of(const File& file) {
  return read_all(file.descriptor(), flistxattr, fgetxattr);
}

FoundAttributes attributes_of(const std::string& path) {
  return read_all(path.c_str(), llistxattr, lgetxattr);
}

}  // namespace counterchain
