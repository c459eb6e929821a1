#pragma once

#include "common/base/cleanup.hpp"
#include "common/base/file.hpp"
#include "common/base/secret.hpp"

namespace counterchain {

// The controlling terminal, with its echo off for as long as this exists and the program is in the
// foreground. The programs of a pipeline take turns to have one.
class SilentTerminal {
 public:
  SilentTerminal();
  SilentTerminal(const SilentTerminal&) = delete;
  SilentTerminal& operator=(const SilentTerminal&) = delete;
  ~SilentTerminal();

  // A line, without its end.
  Secret ask(const std::string& prompt) const;

 private:
  File terminal_;
  Cleanup restore_;
};

}  // namespace counterchain
