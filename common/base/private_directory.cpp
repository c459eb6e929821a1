#include "common/base/private_directory.hpp"

#include <fcntl.h>

namespace counterchain {

PrivateDirectory::PrivateDirectory(Cleanups* cleanups) : cleanups_(cleanups) {
  const SignalsHeld held;
  path_ = make_private_directory();
  removals_.push_back(Cleanup::remove(cleanups_, path_));
}

// A directory must come after what it holds.
PrivateDirectory::~PrivateDirectory() {
  while (!removals_.empty()) {
    removals_.pop_back();
  }
}

std::string PrivateDirectory::reserve(std::string_view name) {
  std::string path = path_ + "/" + std::string(name);
  removals_.push_back(Cleanup::remove(cleanups_, path));
  return path;
}

File PrivateDirectory::create(std::string_view name) {
  const std::string path = reserve(name);
  File file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR), path);
  if (file.descriptor() < 0) {
    throw_system_error("cannot create " + path);
  }
  return file;
}

}  // namespace counterchain
