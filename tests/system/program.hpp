#pragma once

#include <gmock/gmock.h>

#include <memory>

#include "tests/support/data.hpp"
#include "tests/system/process.hpp"

namespace counterchain::test {

// A real worker on a free loopback port.
struct Worker {
  std::unique_ptr<Process> process;
  std::string address;
};

// Runs the real programs from bash, in a directory of the test's own.
class Program : public testing::Test {
 protected:
  Outcome run(const std::string& command) const { return start(command)->wait(); }
  std::unique_ptr<Process> start(const std::string& command) const {
    return std::make_unique<Process>(prelude + command, directory.path());
  }

  // Expects every step to exit 0, and returns stdout.
  std::string ok(const std::string& command) const;
  // Expects that exit code, and `words` on stderr beside exactly one `error:` line.
  void refused(const std::string& command, int status, std::string_view words) const;

  Worker start_worker(const std::string& flags, const std::string& address = "127.0.0.1:0",
                      std::string_view storage = {}) const;

  void write(std::string_view name, std::string_view content) const;
  void write_random(std::string_view name, std::size_t size, std::uint64_t seed = 1) const;
  std::string read(std::string_view name) const;
  bool exists(std::string_view name) const { return std::filesystem::exists(directory / name); }

  ScratchDirectory directory;
  // It runs before each command.
  std::string prelude;
};

}  // namespace counterchain::test
