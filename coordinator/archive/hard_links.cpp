#include "coordinator/archive/hard_links.hpp"

#include <fcntl.h>

#include "common/base/file_status.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {

std::optional<HardLinks::Candidate> HardLinks::first_like(std::size_t entry,
                                                          const std::string& path,
                                                          const struct stat& status) {
  const std::string handle = handle_of(tree_.open(path, O_PATH));
  const std::uint64_t mark =
      handle.empty() ? nanoseconds_of(status.st_ctim) : std::hash<std::string>()(handle);
  const auto [first, is_new] = firsts_.try_emplace({status.st_dev, status.st_ino, mark}, entry);
  return is_new ? std::nullopt : std::optional(Candidate{first->second, !handle.empty()});
}

bool HardLinks::have_same_content(const std::string& one, const std::string& other, mode_t type) {
  try {
    return S_ISLNK(type)
               ? tree_.target_of(one) == tree_.target_of(other)
               : have_same_bytes(tree_.open(one, O_RDONLY), tree_.open(other, O_RDONLY), caller_);
  } catch (const Error&) {
    // Each is then read by itself, and fails under its own name.
    return false;
  }
}

}  // namespace counterchain
