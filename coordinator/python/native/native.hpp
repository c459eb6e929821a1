#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

#include "coordinator/engine/settings.hpp"

namespace counterchain::python {

namespace nb = nanobind;
using Path = std::filesystem::path;

// The Python package that holds this module. It is never freed.
inline nb::handle package;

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

// A reference that the engine may copy and drop without the GIL.
inline std::shared_ptr<nb::object> shared(nb::handle object) {
  return {new nb::object(nb::borrow(object)),
          [](nb::object* held) { with_gil([&] { delete held; }); }};
}

// It may hold a file's name, which need not be UTF-8.
inline nb::object decoded(std::string_view text) {
  return nb::steal(
      PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

inline ByteView view_of(const nb::bytes& bytes) { return bytes_of({bytes.c_str(), bytes.size()}); }

// Of a contiguous memoryview.
inline MutableBytes memory_of(nb::handle view) {
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  return {static_cast<std::uint8_t*>(buffer.buf), static_cast<std::size_t>(buffer.len)};
}

// A function has the keywords of a command, except any that it has no use for.
struct Keywords {
  Keywords(Calls command, std::string_view except = {}) : call(command), unused(except) {}

  Calls call;
  std::string_view unused;
};

// An unknown keyword, or a value of the wrong type, is a TypeError. Ctrl-C will end the job.
CallSettings settings_in(const nb::dict& keywords, const Keywords& taken);

// Each keyword's type annotation.
nb::dict keyword_types(const Keywords& taken);

// A Speller.
std::string as_in_python(const Mention& mention);

// Source and Sink.
void bind_endpoints(nb::module_& module);

}  // namespace counterchain::python
