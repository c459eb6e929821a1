#include "common/crypto/cipher/failed_kernels.hpp"

#include <fmt/format.h>

#include <mutex>
#include <utility>

namespace counterchain {
namespace {

struct Failed {
  std::mutex mutex;
  std::vector<std::string> names;
  std::ptrdiff_t told = 0;
};

Failed& failed() {
  // Never freed, like ciphers().
  static Failed& all = *new Failed;
  return all;
}

}  // namespace

bool note_self_test(const std::string& name, bool passed) {
  if (!passed) {
    const std::scoped_lock lock(failed().mutex);
    failed().names.push_back(name);
  }
  return passed;
}

std::vector<std::string> failed_kernels() {
  const std::scoped_lock lock(failed().mutex);
  return failed().names;
}

std::string failed_kernels_warning(const std::vector<std::string>& names) {
  return fmt::format(
      "these kernels failed their self-test, so the next fastest take their place: {}",
      fmt::join(names, ", "));
}

void warn_of_failed_kernels(const Notify& notify) {
  std::vector<std::string> untold;
  if (notify) {
    auto& [mutex, names, told] = failed();
    const std::scoped_lock lock(mutex);
    untold.assign(names.begin() + std::exchange(told, std::ssize(names)), names.end());
  }
  if (!untold.empty()) {
    notify(Notice::warning, failed_kernels_warning(untold));
  }
}

}  // namespace counterchain
