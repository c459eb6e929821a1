#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/base/file.hpp"

namespace counterchain::test {

struct Outcome {
  // As a shell gives it: 128 plus the signal if one ended the process.
  int status = 0;
  bool signalled = false;
  std::string out;
  std::string err;
  std::uint64_t peak_memory = 0;
};

// A bash command in a process group of its own, with the programs under test on its PATH and the
// directory as its home. Start it with `exec` to signal or measure the program itself.
// `on KIND COMMAND` runs a command on the odd storage of tests/support/odd_storage.cpp.
class Process {
 public:
  Process(const std::string& command, const std::string& directory);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills the group.
  ~Process();

  pid_t id() const { return id_; }
  void signal(int number) const;
  // Whether any process of its group, itself included, is left.
  bool group_is_alive() const;
  std::vector<pid_t> children() const;

  void feed(ByteView bytes) const { input_.write(bytes); }
  std::string out() const;
  std::string err() const;

  // Closes its stdin first.
  Outcome wait();

 private:
  pid_t id_ = 0;
  File input_;
  File out_;
  File err_;
};

// Waits for something that must happen. The limit only keeps a broken test from hanging.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

}  // namespace counterchain::test
