#pragma once

#include <cstdint>
#include <optional>

#include "common/base/cleanup.hpp"

namespace counterchain {

// As under nohup, or in a script's background job.
bool is_ignored(int signal);

// A signal that is ignored stays so. The handler runs with all signals held, and calls that it
// interrupts are restarted.
void handle_signal(int signal, void (*handler)(int));

// For a handler: does what the signal would have done without it.
void take_default_action(int signal);

// Makes the signals that end a program first run these, wherever the program is, and then end it
// quietly by that same signal. They are the main thread's.
void clean_up_on_signals();
Cleanups* program_cleanups();

// Has SIGUSR1 print a line on stderr, as it does for dd, even while the program is blocked.
void report_progress_on_signal();
// What that line says, in bytes of input.
void note_progress(std::uint64_t done, std::optional<std::uint64_t> total);

}  // namespace counterchain
