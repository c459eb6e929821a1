#include "common/crypto/cipher/failed_kernels.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <utility>

namespace counterchain {
namespace {

struct Failed {
  // One test may need the verdict of another.
  std::recursive_mutex mutex;
  std::map<const void*, std::map<std::string, bool, std::less<>>> verdicts;
  std::vector<std::string> names;
  std::ptrdiff_t told = 0;
};

Failed& failed() {
  // Never freed, like ciphers().
  static Failed& all = *new Failed;
  return all;
}

}  // namespace

bool passes_self_test(const void* subject, std::string_view kernel, std::string_view work,
                      const std::function<bool()>& test) {
  Failed& all = failed();
  const std::scoped_lock lock(all.mutex);
  auto& verdicts = all.verdicts[subject];
  if (const auto known = verdicts.find(work); known != verdicts.end()) {
    return known->second;
  }
  const bool passed = test();
  verdicts.emplace(work, passed);
  if (!passed) {
    all.names.push_back(fmt::format("{} of {}", kernel, work));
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
    auto& [mutex, verdicts, names, told] = failed();
    const std::scoped_lock lock(mutex);
    untold.assign(names.begin() + std::exchange(told, std::ssize(names)), names.end());
  }
  if (!untold.empty()) {
    notify(Notice::warning, failed_kernels_warning(untold));
  }
}

}  // namespace counterchain
