#include "coordinator/job/fork_gate.hpp"

#include <pthread.h>

namespace counterchain {
namespace {

// Busy threads must not keep a fork waiting for ever.
constexpr pthread_rwlock_t open_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t fork_gate = open_gate;

// The child's thread has another ID, and so cannot unlock it.
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { pthread_rwlock_wrlock(&fork_gate); },
                   [] { pthread_rwlock_unlock(&fork_gate); }, [] { fork_gate = open_gate; });

}  // namespace

ForkGate::ForkGate() { pthread_rwlock_rdlock(&fork_gate); }

ForkGate::~ForkGate() { pthread_rwlock_unlock(&fork_gate); }

}  // namespace counterchain
