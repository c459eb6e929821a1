#include "coordinator/python/native/endpoints.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "coordinator/engine/front_end.hpp"

namespace counterchain::python {
namespace {

// The job's threads write straight into the bytes object that is returned.
class BytesOutput final : public Output {
 public:
  explicit BytesOutput(std::shared_ptr<nb::object> results) : results_(std::move(results)) {}
  BytesOutput(const BytesOutput&) = delete;
  BytesOutput& operator=(const BytesOutput&) = delete;
  ~BytesOutput() override {
    with_gil([&] { Py_XDECREF(bytes_); });
  }

  bool seekable() const override { return true; }

  void write(std::uint64_t offset, ByteView bytes) override {
    if (const std::uint64_t end = offset + bytes.size(); end > size_) {
      if (end > room_.size()) {
        reserve(end + end / 2);
      }
      size_ = end;
    }
    copy_bytes(bytes, room_.subspan(offset));
  }

  void resize(std::uint64_t size) override {
    reserve(size);
    size_ = size;
  }

  void commit() override {
    resize(size_);
    with_gil([&] { results_->attr("append")(nb::handle(bytes_)); });
  }

 private:
  void reserve(std::size_t size) {
    with_gil([&] {
      if (bytes_ == nullptr) {
        bytes_ = PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size));
      } else {
        _PyBytes_Resize(&bytes_, static_cast<Py_ssize_t>(size));
      }
      if (bytes_ == nullptr) {
        throw nb::python_error();
      }
    });
    room_ = {reinterpret_cast<std::uint8_t*>(PyBytes_AS_STRING(bytes_)), size};
    // Faulting in small pages takes longer than the cipher does.
    if (size >= 4 * mebibyte) {
      const std::size_t skew = reinterpret_cast<std::uintptr_t>(room_.data()) % getpagesize();
      madvise(room_.data() - skew, size + skew, MADV_HUGEPAGE);
    }
  }

  std::shared_ptr<nb::object> results_;
  PyObject* bytes_ = nullptr;
  MutableBytes room_;
  std::uint64_t size_ = 0;
};

// Python is given no view of our buffers, since it could keep one.
std::size_t copy_from_python(const nb::object& result, MutableBytes out) {
  const ByteView bytes = view_of(nb::cast<nb::bytes>(result));
  copy_bytes(bytes.first(std::min(bytes.size(), out.size())), out);
  return bytes.size();
}

Source stream_source(const nb::callable& read) {
  return Source::stream([read = shared(read)](MutableBytes out) {
    return with_gil([&] { return copy_from_python((*read)(out.size()), out); });
  });
}

Source seekable_source(std::uint64_t size, const nb::callable& read) {
  return Source::seekable(size, [read = shared(read)](std::uint64_t offset, MutableBytes out) {
    if (with_gil([&] { return copy_from_python((*read)(offset, out.size()), out); }) !=
        out.size()) {
      throw Error(Failure::io, "the input changed while it was being read");
    }
  });
}

Sink stream_sink(const nb::callable& write) {
  return Sink::stream([write = shared(write)](ByteView bytes) {
    with_gil([&] { (*write)(nb::bytes(bytes.data(), bytes.size())); });
  });
}

Sink appending_sink(const nb::list& results) {
  return FrontEnd::sink([results = shared(results)](const SinkNeeds& /*needs*/) {
    return std::make_unique<BytesOutput>(results);
  });
}

}  // namespace

void bind_endpoints(nb::module_& module) {
  nb::class_<Source>(module, "Source")
      .def_static("file", &Source::file)
      .def_static("command",
                  [](const nb::bytes& command) {
                    return Source::command({command.c_str(), command.size()});
                  })
      .def_static(
          "memory", [](nb::handle view) { return Source::memory(memory_of(view)); },
          nb::keep_alive<0, 1>())
      .def_static("stream", &stream_source)
      .def_static("seekable", &seekable_source);
  nb::class_<Sink>(module, "Sink")
      .def_static("file", &Sink::file)
      .def_static("stream", &stream_sink)
      .def_static("appending", &appending_sink);
}

}  // namespace counterchain::python
