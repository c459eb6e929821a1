#include "common/base/fork_gate.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>

namespace counterchain {
namespace {

// Busy threads must not keep a fork waiting for ever.
constexpr pthread_rwlock_t open_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
std::array<pthread_rwlock_t, 2> fork_gates{open_gate, open_gate};

// The child's thread has another ID, and so cannot unlock them.
[[maybe_unused]] const int fork_handlers = pthread_atfork(
    [] {
      std::ranges::for_each(fork_gates,
                            [](pthread_rwlock_t& gate) { pthread_rwlock_wrlock(&gate); });
    },
    [] {
      std::ranges::for_each(fork_gates,
                            [](pthread_rwlock_t& gate) { pthread_rwlock_unlock(&gate); });
    },
    [] { fork_gates.fill(open_gate); });

}  // namespace

ForkGate::ForkGate(Kind kind) : kind_(kind) {
  pthread_rwlock_rdlock(&fork_gates[static_cast<std::size_t>(kind_)]);
}

ForkGate::~ForkGate() { pthread_rwlock_unlock(&fork_gates[static_cast<std::size_t>(kind_)]); }

}  // namespace counterchain
