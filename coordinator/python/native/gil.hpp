#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <utility>

namespace counterchain::python {

// Once the interpreter is ending, it ends any daemon thread that wants the GIL by unwinding its
// stack, which aborts the process at the first destructor. So such a thread waits here for the end.
template <typename Call>
auto or_wait_for_exit(Call call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    for (;;) {
      pause();
    }
  }
}

// Has this thread hold the GIL, or not, until it is destroyed. The engine calls back only on the
// thread that called it, so every thread here has come from Python.
class GilState {
 public:
  explicit GilState(bool held) { hold(held); }
  GilState(const GilState&) = delete;
  GilState& operator=(const GilState&) = delete;
  ~GilState() { hold(was_held_); }

 private:
  static void hold(bool held) {
    if (held && released != nullptr) {
      or_wait_for_exit([] { PyEval_RestoreThread(std::exchange(released, nullptr)); });
    } else if (!held && released == nullptr) {
      released = PyEval_SaveThread();
    }
  }

  static inline thread_local PyThreadState* released = nullptr;
  bool was_held_ = released == nullptr;
};

template <typename Call>
auto with_gil(Call call) {
  const GilState state(true);
  return or_wait_for_exit(call);
}

template <typename Call>
auto without_gil(Call call) {
  const GilState state(false);
  return call();
}

}  // namespace counterchain::python
