#pragma once

#include <sys/types.h>

#include <string>

namespace counterchain {

// Makes the signals that end a program first do what every live Cleanup would, wherever the
// program is, and then end it quietly by that same signal.
void clean_up_on_signals();

// Something to undo, when this is destroyed or a signal ends the program. For the main thread.
class Cleanup {
 public:
  Cleanup() = default;
  Cleanup(Cleanup&& other) noexcept;
  Cleanup& operator=(Cleanup&& other) noexcept;
  ~Cleanup();

  // A file or an empty directory. It need not exist yet.
  static Cleanup remove(const std::string& path);
  // Kills and reaps.
  static Cleanup end_child(pid_t child);
  // Back to the settings that it has now.
  static Cleanup restore_terminal(int descriptor);

  void cancel();

  struct Action;

 private:
  explicit Cleanup(const Action& action);

  Action* action_ = nullptr;
};

// Holds those signals back, so that none falls between making something and its Cleanup.
// Threads and children that start meanwhile inherit the mask.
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
