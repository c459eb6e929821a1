#include "common/task/view.hpp"

#include <fmt/core.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <fstream>

#include "common/base/file_system.hpp"
#include "common/base/hash.hpp"

namespace counterchain {
namespace {

std::uint32_t powers_over_metadata() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> held{};
  syscall(SYS_capget, &header, held.data());
  return held[0].effective &
         (1U << CAP_SYS_ADMIN | 1U << CAP_CHOWN | 1U << CAP_FOWNER | 1U << CAP_SETFCAP);
}

// In a container, owners may have other numbers.
std::string maps_of_ids() {
  std::array<std::string, 2> maps;
  std::getline(std::ifstream("/proc/self/uid_map"), maps[0], '\0');
  std::getline(std::ifstream("/proc/self/gid_map"), maps[1], '\0');
  return maps[0] + maps[1];
}

}  // namespace

Bytes view_of(Beneath& tree) {
  const Beneath::Place top = tree.place_of("");
  const File directory = File::duplicate(top.directory, tree.name_of(""));
  const struct stat status = directory.fresh_status();
  const auto has_none_of = [&](const char* attribute) {
    return lgetxattr(top.path_in_proc().c_str(), attribute, nullptr, 0) < 0 && errno == ENOTSUP;
  };
  const std::uint32_t type = file_system_type(directory);
  // A file server goes by no capability, and shows nothing in `trusted.`.
  const std::string facts = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {}", status.st_ino, status.st_mode, status.st_uid,
      status.st_gid, nanoseconds_of(status.st_mtim), nanoseconds_of(status.st_ctim), type,
      has_none_of("user.counterchain"), has_none_of("system.posix_acl_access"),
      is_a_file_servers(type) ? 0 : powers_over_metadata(), maps_of_ids(), handle_of(directory));
  return copy_of(sha256({bytes_of(facts)}));
}

}  // namespace counterchain
