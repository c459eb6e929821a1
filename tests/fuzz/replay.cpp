// Runs a fuzz target on every file in a folder.

#include <filesystem>
#include <fstream>
#include <iterator>

#include "tests/fuzz/fuzz.hpp"

int main(int argc, char** argv) {
  counterchain::fuzz::require(argc == 2, "one folder is named");
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::ifstream file(entry.path(), std::ios::binary);
    const counterchain::Bytes bytes(std::istreambuf_iterator<char>(file), {});
    std::puts(entry.path().c_str());
    std::fflush(stdout);
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    ++count;
  }
  counterchain::fuzz::require(count > 0, "the folder holds inputs");
}
