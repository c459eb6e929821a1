#pragma once

#include <nanobind/nanobind.h>

#include <filesystem>
#include <memory>
#include <string_view>

#include "common/base/bytes.hpp"
#include "coordinator/python/native/gil.hpp"

namespace counterchain::python {

namespace nb = nanobind;
using Path = std::filesystem::path;

// The Python package that holds this module. It is never freed.
inline nb::handle package;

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

}  // namespace counterchain::python
