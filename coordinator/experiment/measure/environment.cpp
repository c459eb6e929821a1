#include "coordinator/experiment/measure/environment.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <ctime>

#include "common/base/gcrypt.hpp"
#include "common/base/host.hpp"
#include "common/base/units.hpp"
#include "common/version/version.hpp"

namespace counterchain {
namespace {

std::string date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

}  // namespace

Testbed::Facts facts_of_this_host() {
  utsname system{};
  uname(&system);
  std::vector<std::string> kernels;
  for (const Cipher& cipher : ciphers()) {
    kernels.push_back(fmt::format("{}: {}", cipher.name, select_kernel(cipher, auto_kernel).name));
  }
  require_gcrypt();
  return {{"date", date()},
          {"host", host_name()},
          {"cpu", cpu_model()},
          {"cores", std::to_string(available_cores())},
          {"usable_cores", fmt::format("{:g}", usable_cores())},
          {"memory", format_size(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))},
          {"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
          {"version", std::string(version())},
          {"build", std::string(build_hash())},
          {"compiler", __VERSION__},
          {"libgcrypt", gcry_check_version(nullptr)},
          {"kernels", fmt::format("{}", fmt::join(kernels, ", "))}};
}

}  // namespace counterchain
