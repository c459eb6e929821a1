#include <fcntl.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "coordinator/engine/hooks.hpp"
#include "coordinator/python/native/native.hpp"

namespace counterchain::python {
namespace {

constexpr const char* input_name = "the input";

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

// Of the regular file or disk under a file object, if there is one. It shows which file that is
// and whether it changes. The data may be quite other, as with gzip.
using Storage = std::optional<int>;

// Closing a duplicate would end the locks that the program holds on the file.
File reference_to(int descriptor, const std::string& name) {
  const int reference =
      open(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), O_PATH | O_CLOEXEC);
  if (reference < 0) {
    throw_system_error("cannot use " + name);
  }
  return {reference, name};
}

// It has no file(), or the job would write to it from another thread.
class FileObjectOutput final : public Output {
 public:
  explicit FileObjectOutput(std::shared_ptr<nb::object> writer) : writer_(std::move(writer)) {}

  bool seekable() const override { return false; }
  void write(std::uint64_t /*offset*/, ByteView bytes) override {
    with_gil([&] { writer_->attr("write")(nb::bytes(bytes.data(), bytes.size())); });
  }
  void commit() override {
    with_gil([&] { writer_->attr("commit")(); });
  }
  bool is_device() const override { return says("is_device"); }
  bool is_terminal() const override { return says("is_terminal"); }

 private:
  bool says(const char* fact) const {
    return with_gil([&] { return nb::cast<bool>(writer_->attr(fact)); });
  }

  std::shared_ptr<nb::object> writer_;
};

Source stream_source(const nb::callable& read) {
  return Source::stream([call = shared(read)](MutableBytes out) {
    return with_gil([&] { return copy_from_python((*call)(out.size()), out); });
  });
}

Source seekable_source(std::uint64_t size, const nb::callable& read) {
  return Source::seekable(size, [call = shared(read)](std::uint64_t offset, MutableBytes out) {
    const auto fill = [&] { return copy_from_python((*call)(offset, out.size()), out); };
    if (with_gil(fill) != out.size()) {
      throw changed_while_read(input_name);
    }
  });
}

Source resting_on(const Source& source, int descriptor) {
  return Hooks::source([source, descriptor](const Caller& caller) {
    File storage = reference_to(descriptor, input_name);
    const bool is_large = storage.stamp().size > mebibyte;
    std::unique_ptr<Input> input = Hooks::open(source, caller);
    input->rest_on(std::move(storage));
    // A job starts this at once only if it knows that its input is large.
    if (is_large) {
      input->watch();
    }
    return input;
  });
}

Sink stream_sink(const nb::object& writer, Storage storage) {
  return Hooks::sink([writer = shared(writer), storage](const SinkNeeds& needs) {
    if (storage) {
      // For its refusals alone.
      output_of(reference_to(*storage, "the target"), needs.protected_files, needs.caller);
    }
    return std::make_unique<FileObjectOutput>(writer);
  });
}

Sink sparing_input(const Sink& sink, int descriptor) {
  return Hooks::sink([sink, descriptor](SinkNeeds needs) {
    needs.protected_files.push_back(protect(reference_to(descriptor, input_name), input_name));
    return Hooks::open(sink, needs);
  });
}

Sink appending_sink(const nb::list& results) {
  return Hooks::sink([results = shared(results)](const SinkNeeds& /*needs*/) {
    return std::make_unique<BytesOutput>(results);
  });
}

}  // namespace

void bind_endpoints(nb::module_& module) {
  using namespace nb::literals;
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
      .def_static("seekable", &seekable_source)
      .def("resting_on", &resting_on);
  nb::class_<Sink>(module, "Sink")
      .def_static("file", &Sink::file)
      .def_static("stream", &stream_sink, "writer"_a, "storage"_a.none())
      .def_static("appending", &appending_sink)
      .def("sparing_input", &sparing_input);
}

}  // namespace counterchain::python
