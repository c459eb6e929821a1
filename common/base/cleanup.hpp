#pragma once

#include <csignal>
#include <functional>
#include <list>
#include <string>

namespace counterchain {

// What a program's signal handler has to undo, the newest first. One thread alone changes and runs
// them.
using Cleanups = std::list<std::function<void()>>;

// Something to undo when this is destroyed. If it is on a list, it must be safe in a signal
// handler.
class Cleanup {
 public:
  Cleanup() = default;
  Cleanup(Cleanups* list, std::function<void()> undo);
  Cleanup(Cleanup&& other) noexcept;
  Cleanup& operator=(Cleanup&& other) noexcept;
  ~Cleanup();

  // A file or an empty directory. It need not exist yet.
  static Cleanup remove(Cleanups* list, const std::string& path);

  void cancel();

 private:
  std::function<void()> undo_;
  Cleanups* list_ = nullptr;
  Cleanups::iterator entry_;
};

// Holds signals back from this thread, so that none falls between making something and its
// Cleanup. Threads that start meanwhile inherit the mask.
class SignalsHeld {
 public:
  SignalsHeld();
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld();

 private:
  sigset_t before_{};
};

}  // namespace counterchain
