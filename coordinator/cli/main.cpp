#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/command.hpp"

int main(int argc, char** argv) {
  using namespace counterchain;
  return run_program(argc, argv, [](const std::vector<std::string>& arguments) {
    const int status = dispatch(arguments);
    warn_of_failed_kernels(log::notice);
    return status;
  });
}
