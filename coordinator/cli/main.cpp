#include "common/program/program.hpp"
#include "coordinator/cli/command.hpp"

int main(int argc, char** argv) {
  return counterchain::run_program(argc, argv, counterchain::dispatch);
}
