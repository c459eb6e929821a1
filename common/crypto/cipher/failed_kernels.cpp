#include "common/crypto/cipher/failed_kernels.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <utility>

#include "common/crypto/cipher/self_test.hpp"

namespace counterchain {
namespace {

struct Failed {
  // One test may need the verdict of another.
  std::recursive_mutex mutex;
  std::map<const void*, std::map<std::string, std::string, std::less<>>> verdicts;
  std::vector<std::string> names;
  std::ptrdiff_t told = 0;
};

Failed& failed() {
  // Never freed, like ciphers().
  static Failed& all = *new Failed;
  return all;
}

// A failure is listed if another kernel can take its place.
std::string verdict_on(const void* subject, std::string_view kernel, std::string_view work,
                       bool has_stand_in, const std::function<std::string()>& test) {
  Failed& all = failed();
  const std::scoped_lock lock(all.mutex);
  auto& verdicts = all.verdicts[subject];
  if (const auto known = verdicts.find(work); known != verdicts.end()) {
    return known->second;
  }
  const std::string& fault = verdicts.emplace(work, test()).first->second;
  if (!fault.empty() && has_stand_in) {
    all.names.push_back(fmt::format("{} of {}", kernel, work));
  }
  return fault;
}

}  // namespace

bool passes_self_test(const void* subject, std::string_view kernel, std::string_view work,
                      const std::function<bool()>& test) {
  return verdict_on(subject, kernel, work, true, [&] { return test() ? "" : "wrong"; }).empty();
}

std::string fault_of(const Cipher& cipher, const Kernel& kernel) {
  return verdict_on(&kernel, kernel.name, cipher.name, cipher.kernels.size() > 1,
                    [&] { return find_fault(cipher, kernel); });
}

std::string fault_of(const Cipher& cipher) {
  std::string fault;
  for (const Kernel& kernel : cipher.kernels) {
    if (fault = fault_of(cipher, kernel); fault.empty()) {
      break;
    }
  }
  return fault;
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
