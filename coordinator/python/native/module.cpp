#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "common/base/letters.hpp"
#include "common/version/version.hpp"
#include "coordinator/python/native/endpoints.hpp"
#include "coordinator/python/native/keywords.hpp"

namespace counterchain::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;

template <typename... Fields>
nb::dict dict(Fields&&... fields) {
  return nb::borrow<nb::dict>(
      nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(std::forward<Fields>(fields)...));
}

nb::dict fields_of(const Report& report) {
  nb::list workers;
  for (const Report::Worker& worker : report.workers) {
    workers.append(dict("name"_a = decoded(worker.name), "tasks"_a = worker.tasks,
                        "bytes"_a = worker.bytes, "compute_seconds"_a = worker.compute_seconds,
                        "speed"_a = worker.speed, "processes"_a = worker.processes));
  }
  nb::list damaged;
  for (const Damage& damage : report.damage) {
    damaged.append(dict("offset"_a = damage.offset, "length"_a = damage.length,
                        "first_segment"_a = damage.first_segment, "segments"_a = damage.segments,
                        "cause"_a = decoded(name_of(damage.cause)),
                        "description"_a = decoded(describe(damage)),
                        "path"_a = decoded(damage.path)));
  }
  nb::dict failures;
  for (const auto& [path, cause] : report.failures) {
    failures[decoded(path)] = decoded(cause);
  }
  return dict("bytes"_a = report.bytes, "seconds"_a = report.seconds, "retries"_a = report.retries,
              "emulated"_a = report.emulated, "workers"_a = workers, "mac"_a = to_hex(report.mac),
              "segments"_a = report.segments, "damaged"_a = damaged, "files"_a = report.files,
              "files_unchanged"_a = report.files_unchanged, "packs"_a = report.packs,
              "failures"_a = failures);
}

// Failures of the system are I/O errors, as they are for the command line.
void translate(const std::exception_ptr& thrown, void* failed) {
  const auto raise = [&](const Error& error, const nb::object& report = nb::none()) {
    PyErr_SetObject(
        static_cast<PyObject*>(failed),
        nb::make_tuple(static_cast<int>(error.failure()), decoded(visible_text(error.what())),
                       decoded(visible_text(error.hint())), report)
            .ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const IncompleteError& error) {
    raise(error, fields_of(error.report()));
  } catch (const Error& error) {
    raise(error);
  } catch (const std::system_error& error) {
    raise({Failure::io, error.what()});
  }
}

// Makes the call on a new engine, without the GIL.
template <typename Call>
auto on_engine(const nb::dict& keywords, Call call) {
  const EngineSettings settings = engine_settings_from(keywords);
  const Control control = control_from(keywords);
  return without_gil([&] {
    Engine engine(settings);
    return call(engine, control);
  });
}

nb::dict run(const nb::dict& keywords, const std::function<Report(Engine&, const Control&)>& call) {
  return fields_of(on_engine(keywords, call));
}

void bind_jobs(nb::module_& module) {
  module.def("seal", [](const Source& source, const Sink& sink, const nb::dict& keywords) {
    return run(keywords, [&, keys = keys_from(keywords), sealing = sealing_from(keywords)](
                             Engine& engine, const Control& control) {
      return engine.seal(source, sink, keys, sealing, control);
    });
  });
  module.def("open", [](const Source& source, const Sink& sink, const nb::dict& keywords) {
    return run(keywords, [&, keys = keys_from(keywords), opening = opening_from(keywords)](
                             Engine& engine, const Control& control) {
      return engine.open(source, sink, keys, opening, control);
    });
  });
  module.def("verify", [](const Source& source, const nb::dict& keywords) {
    return run(keywords, [&, keys = keys_from(keywords)](Engine& engine, const Control& control) {
      return engine.verify(source, keys, control);
    });
  });
  module.def("rekey", [](const Source& source, const Sink& sink, const nb::dict& keywords) {
    return run(keywords, [&, from = keys_from(keywords), to = keys_from(keywords, "new_")](
                             Engine& engine, const Control& control) {
      return engine.rekey(source, sink, from, to, control);
    });
  });
  module.def("rekey_in_place", [](const Path& file, const nb::dict& keywords) {
    return run(keywords, [&, from = keys_from(keywords), to = keys_from(keywords, "new_")](
                             Engine& engine, const Control& control) {
      return engine.rekey(file, from, to, control);
    });
  });
  for (const auto& [name, job] : {std::pair("encrypt_raw", &Engine::encrypt_raw),
                                  std::pair("decrypt_raw", &Engine::decrypt_raw)}) {
    module.def(name, [job](const Source& source, const Sink& sink, const nb::dict& keywords) {
      return run(keywords, [&, raw = raw_from(keywords)](Engine& engine, const Control& control) {
        return (engine.*job)(source, sink, raw, control);
      });
    });
  }
}

void bind_archives(nb::module_& module) {
  module.def("archive", [](const Path& source, const Path& archive, const nb::dict& keywords) {
    return run(keywords, [&, keys = keys_from(keywords), archiving = archiving_from(keywords)](
                             Engine& engine, const Control& control) {
      return engine.archive(source, archive, keys, archiving, control);
    });
  });
  module.def("extract", [](const Path& archive, const Path& directory, const nb::dict& keywords) {
    return run(keywords, [&, keys = keys_from(keywords), extracting = extracting_from(keywords)](
                             Engine& engine, const Control& control) {
      return engine.extract(archive, directory, keys, extracting, control);
    });
  });
  module.def("entries", [](const Path& archive, const nb::dict& keywords) {
    std::vector<ArchiveEntry> entries;
    on_engine(keywords, [&, keys = keys_from(keywords)](Engine& engine, const Control& control) {
      engine.list(
          archive, keys, [&](const ArchiveEntry& entry) { entries.push_back(entry); }, control);
      return true;
    });
    nb::list rows;
    for (const ArchiveEntry& entry : entries) {
      rows.append(nb::make_tuple(decoded(entry.path), entry.type, entry.size, entry.mode,
                                 entry.owner, entry.group, decoded(entry.target),
                                 entry.modified.tv_sec, entry.modified.tv_nsec));
    }
    return rows;
  });
}

void bind_keys(nb::module_& module) {
  nb::class_<UserKey>(module, "Key", "A secret key in memory, from load_key().")
      .def_prop_ro("fingerprint",
                   [](const UserKey& key) { return to_hex(fingerprint_of(key.public_key())); });
  module.def("keygen", [](const Path& path, const nb::dict& keywords) {
    return on_engine(keywords,
                     [&, key = new_key_from(keywords)](Engine& engine, const Control& control) {
                       return engine.keygen(path, key, control);
                     });
  });
  module.def("load_keys", [](const nb::dict& keywords) {
    return on_engine(keywords,
                     [keys = keys_from(keywords)](Engine& engine, const Control& control) {
                       return engine.load_keys(keys, control);
                     });
  });
}

template <typename... Place>
Reader reader_of(const nb::dict& keywords, const Place&... place) {
  const Keys keys = keys_from(keywords);
  const Notify notify = engine_settings_from(keywords).notify;
  const Control control = control_from(keywords);
  return without_gil([&] { return Reader(place..., keys, notify, control); });
}

void bind_reader(nb::module_& module) {
  module.def(
      "reader",
      [](const Source& source, const nb::dict& keywords) { return reader_of(keywords, source); },
      nb::keep_alive<0, 1>());
  module.def("member", [](const Path& archive, const Path& member, const nb::dict& keywords) {
    return reader_of(keywords, archive, member.native());
  });
  nb::class_<Reader>(module, "Reader")
      .def("size", [](const Reader& reader) { return without_gil([&] { return reader.size(); }); })
      .def("segment_size", &Reader::segment_size)
      .def("read_into", [](const Reader& reader, std::uint64_t offset, nb::handle view) {
        const MutableBytes out = memory_of(view);
        return without_gil([&] { return reader.read(offset, out); });
      });
}

}  // namespace
}  // namespace counterchain::python

NB_MODULE(_native, module) {
  using namespace counterchain::python;
  // A daemon thread's objects are still there at the end.
  nb::set_leak_warnings(false);
  module.attr("version") = decoded(counterchain::version());
  // It is never freed, as the translator keeps it.
  PyObject* failed = PyErr_NewException("counterchain._native.Failed", nullptr, nullptr);
  module.attr("Failed") = nb::handle(failed);
  nb::register_exception_translator(translate, failed);
  bind_endpoints(module);
  bind_jobs(module);
  bind_archives(module);
  bind_keys(module);
  bind_reader(module);
}
