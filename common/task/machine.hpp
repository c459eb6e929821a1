#pragma once

#include <string>
#include <vector>

namespace counterchain {

struct CipherKernels {
  std::string name;
  // The fastest first.
  std::vector<std::string> kernels;
  // As Cipher has it.
  std::string plugin_version{};
};

// What a worker runs on, and can run.
struct Machine {
  std::string version{};
  std::string cpu{};
  unsigned cores = 0;
  // Equal for processes that share a host.
  std::string boot_id{};
  // Under 1 if it emulates a slower one.
  double speed = 1;
  bool shares_directory = false;
  std::vector<CipherKernels> ciphers{};
  std::vector<std::string> modes{};
  std::vector<std::string> block_keys{};
  // In words. `ciphers` leaves them out.
  std::vector<std::string> failed_kernels{};
};

}  // namespace counterchain
