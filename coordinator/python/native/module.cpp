#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "common/base/letters.hpp"
#include "common/base/version.hpp"
#include "coordinator/engine/hooks.hpp"
#include "coordinator/python/native/native.hpp"

namespace counterchain::python {
namespace {

using namespace nb::literals;

// The engine's results, as the package's own classes.

template <typename Value>
nb::object in_python(const Value& value) {
  return nb::cast(value);
}

template <typename Value>
nb::object in_python(const std::vector<Value>& values);

nb::object in_python(const Report::Worker& worker) {
  return package.attr("Worker")(decoded(worker.name), worker.tasks, worker.bytes,
                                worker.compute_seconds, worker.speed, worker.processes);
}

nb::object in_python(const Damage& damage) {
  return package.attr("Damage")(damage.offset, damage.length, damage.first_segment, damage.segments,
                                decoded(name_of(damage.cause)), decoded(describe(damage)),
                                decoded(damage.path), decoded(damage.detail), damage.snapshots());
}

nb::list ids_of(const std::vector<Snapshot>& snapshots) {
  nb::list ids;
  for (const Snapshot& snapshot : snapshots) {
    ids.append(snapshot.id);
  }
  return ids;
}

nb::object in_python(const Report& report) {
  nb::dict failures;
  for (const auto& [path, cause] : report.failures) {
    failures[decoded(path)] = decoded(cause);
  }
  const auto snapshot = report.snapshot.empty() ? std::nullopt : std::optional(report.snapshot);
  return package.attr("Report")(
      "bytes"_a = report.bytes, "seconds"_a = report.seconds, "retries"_a = report.retries,
      "emulated"_a = report.emulated, "workers"_a = in_python(report.workers),
      "mac"_a = to_hex(report.mac), "segments"_a = report.segments,
      "damaged"_a = in_python(report.damage), "files"_a = report.files,
      "files_unchanged"_a = report.files_unchanged, "packs"_a = report.packs,
      "failures"_a = failures, "snapshot"_a = snapshot, "bytes_read"_a = report.bytes_read,
      "bytes_stored"_a = report.bytes_stored, "bytes_freed"_a = report.bytes_freed,
      "kept"_a = ids_of(report.kept), "dropped"_a = ids_of(report.dropped),
      "differences"_a = in_python(report.differences));
}

nb::object nanoseconds_of(const std::timespec& time) {
  return nb::int_(time.tv_sec) * nb::int_(1'000'000'000) + nb::int_(time.tv_nsec);
}

nb::object in_python(const ArchiveEntry& entry) {
  return package.attr("Entry")(decoded(entry.path), entry.type, entry.size, entry.mode, entry.owner,
                               entry.group, decoded(entry.target), nanoseconds_of(entry.modified));
}

nb::object in_python(const Snapshot& snapshot) {
  return package.attr("Snapshot")(snapshot.id, nanoseconds_of(snapshot.time),
                                  decoded(snapshot.host), decoded(snapshot.source), snapshot.files,
                                  snapshot.bytes, snapshot.bytes_stored, snapshot.files_failed,
                                  snapshot.proven, decoded(snapshot.problem));
}

nb::object in_python(const ArchiveChange& difference) {
  return package.attr("Change")(decoded(difference.path), difference.change, difference.what);
}

nb::object in_python(const KeySlot& slot) {
  return package.attr("Slot")(decoded(slot.kind), to_hex(slot.fingerprint), slot.cost.memory_kib,
                              slot.cost.passes);
}

nb::object in_python(const Inspection& found) {
  const SchemeNames& scheme = found.header.scheme;
  return package.attr("Inspection")(
      format_version, decoded(scheme.cipher), decoded(scheme.mode), decoded(scheme.block_keys),
      scheme.processes, found.header.segment_size, in_python(found.header.slots), found.weak,
      found.header_size, found.segments, found.is_archive, found.packs, found.stored_bytes);
}

nb::object in_python(const WorkerStatus& worker) {
  nb::dict kernels;
  nb::dict plugins;
  for (const auto& [cipher, names, plugin_version] : worker.ciphers) {
    kernels[decoded(cipher)] = names;
    if (!plugin_version.empty()) {
      plugins[decoded(cipher)] = decoded(plugin_version);
    }
  }
  return package.attr("WorkerStatus")(
      decoded(worker.name), worker.reachable, decoded(worker.problem), decoded(worker.version),
      decoded(worker.build), worker.threads, worker.round_trip_seconds, decoded(worker.cpu),
      worker.cores, worker.speed, worker.shares_directory, worker.modes, worker.block_keys, kernels,
      plugins);
}

template <typename Value>
nb::object in_python(const std::vector<Value>& values) {
  nb::list all;
  for (const Value& value : values) {
    all.append(in_python(value));
  }
  return all;
}

// The stub then has its type.
template <typename Value>
auto typed_in_python(const Value& value) {
  return nb::typed<nb::object, Value>(in_python(value));
}

// Failures of the system are I/O errors, as they are for the command line.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const Error& error, const nb::object& report = nb::none()) {
    const auto text = [](const Phrase& words) {
      return decoded(visible_text(words.spelled(as_in_python)));
    };
    const nb::object kind =
        package.attr("_errors").attr("BY_EXIT_CODE")[nb::int_(static_cast<int>(error.failure()))];
    const nb::object raised = kind(text(error.cause_phrase()), text(error.hint_phrase()));
    raised.attr("report") = report;
    PyErr_SetObject(kind.ptr(), raised.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const IncompleteError& error) {
    raise(error, in_python(error.report()));
  } catch (const Error& error) {
    raise(error);
  } catch (const std::system_error& error) {
    raise({Failure::io, error.what()});
  }
}

// Defines a function of the operands and a dict of keywords. It runs `body` without the GIL.
template <typename... Operands, typename Body, typename... Extra>
void define(nb::module_& module, const char* name, Keywords taken, Body body, Extra... extra) {
  module.attr("keywords")[name] = keyword_types(taken);
  const auto function = [taken, body](const Operands&... operands, const nb::dict& keywords) {
    CallSettings given = settings_in(keywords, taken);
    return typed_in_python(without_gil([&] { return body(given, operands...); }));
  };
  module.def(name, function, extra...);
}

Engine engine_for(const CallSettings& given) { return {given.engine, {.speller = as_in_python}}; }

// A body that makes an engine's call with the operands, and then those parts of the settings.
auto job(auto call, auto... parts) {
  return [=](const CallSettings& given, const auto&... operands) {
    return (engine_for(given).*call)(operands..., given.*parts..., given.control);
  };
}

Report verify_source(const CallSettings& given, const Source& source) {
  Engine engine = engine_for(given);
  return given.snapshot ? engine.verify_snapshot(Hooks::path_of(source), *given.snapshot,
                                                 given.keys, given.control)
                        : engine.verify(source, given.keys, given.control);
}

std::vector<ArchiveEntry> list_entries(const CallSettings& given, const Path& archive) {
  std::vector<ArchiveEntry> entries;
  const auto keep = [&](const ArchiveEntry& entry) { entries.push_back(entry); };
  engine_for(given).list(archive, given.keys, given.listing, keep, given.control);
  return entries;
}

// If some files cannot be compared, the error's report has the differences of the rest.
std::vector<ArchiveChange> list_changes(const CallSettings& given, const Path& archive,
                                        const std::string& from, const Path& to) {
  std::vector<ArchiveChange> changes;
  const auto keep = [&](const ArchiveChange& change) { changes.push_back(change); };
  try {
    Comparing comparing = given.comparing;
    comparing.from = from;
    comparing.to = to;
    engine_for(given).diff(archive, given.keys, comparing, keep, given.control);
  } catch (const IncompleteError& error) {
    Report report = error.report();
    report.differences = std::move(changes);
    throw IncompleteError(error, std::move(report));
  }
  return changes;
}

void bind_jobs(nb::module_& module) {
  using enum Calls;
  using Given = CallSettings;
  constexpr auto keys = &Given::keys;
  define<Source, Sink>(module, "encrypt", encrypt, job(&Engine::seal, keys, &Given::sealing));
  define<Source, Sink>(module, "decrypt", decrypt, job(&Engine::open, keys, &Given::opening));
  define<Source, Sink>(module, "encrypt_raw", encrypt_raw, job(&Engine::encrypt_raw, &Given::raw));
  define<Source, Sink>(module, "decrypt_raw", decrypt_raw, job(&Engine::decrypt_raw, &Given::raw));
  define<Path, Path>(module, "archive", archive, job(&Engine::archive, keys, &Given::archiving));
  define<Path, Path>(module, "extract", extract, job(&Engine::extract, keys, &Given::extracting));
  define<Source>(module, "verify", verify, &verify_source);
  define<Path>(module, "entries", list, &list_entries);
  define<Path>(module, "snapshots", snapshots, job(&Engine::snapshots, keys));
  define<Path, std::string, Path>(module, "diff", diff, &list_changes);
  define<Path>(module, "prune", prune, job(&Engine::prune, keys, &Given::pruning));
  define<Source>(module, "inspect", inspect, job(&Engine::inspect));
  define<>(module, "status", status, job(&Engine::status));
  define<Path>(module, "keygen", keygen, job(&Engine::keygen, &Given::new_key));
  const auto change_keys = [](auto& given, auto&... ends) {
    return engine_for(given).rekey(ends..., given.keys, given.new_keys, given.control);
  };
  define<Source, Sink>(module, "rekey", rekey, change_keys);
  define<Path>(module, "rekey_in_place", rekey, change_keys);
  nb::class_<UserKey>(module, "Key", "A secret key in memory, from load_key().")
      .def_prop_ro("fingerprint",
                   [](const UserKey& key) { return to_hex(fingerprint_of(key.public_key())); });
  define<Path>(module, "load_key", load_key, [](auto& given, auto& path) {
    given.keys.keys = {path};
    return engine_for(given).load_keys(given.keys, given.control).at(0);
  });
}

// Of a member, whose size costs nothing to know. It goes in steps, so that Ctrl-C is seen.
nb::bytes read_of_member(const Reader& member, std::uint64_t offset, std::uint64_t most) {
  const std::uint64_t size = std::min(most, member.size() - std::min(offset, member.size()));
  auto result =
      nb::steal<nb::bytes>(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  if (!result.is_valid()) {
    throw nb::python_error();
  }
  const MutableBytes out(reinterpret_cast<std::uint8_t*>(PyBytes_AS_STRING(result.ptr())), size);
  for (std::size_t done = 0; done < size;) {
    if (PyErr_CheckSignals() != 0) {
      throw nb::python_error();
    }
    const MutableBytes step = out.subspan(done, std::min<std::size_t>(size - done, 4 * mebibyte));
    done += without_gil([&] { return member.read(offset + done, step); });
  }
  return result;
}

void bind_archive(nb::module_& module) {
  nb::class_<Archive>(module, "Archive")
      .def("snapshot", &Archive::snapshot)
      .def("is_proven", &Archive::is_proven)
      .def("entries",
           [](const Archive& archive, const nb::dict& keywords) {
             const CallSettings given = settings_in(keywords, Calls::list);
             std::vector<ArchiveEntry> entries;
             const auto keep = [&](const ArchiveEntry& entry) { entries.push_back(entry); };
             without_gil([&] { archive.list(keep, given.listing.members); });
             return typed_in_python(entries);
           })
      .def("entry",
           [](const Archive& archive, const Path& path) {
             const std::optional<ArchiveEntry> found = archive.entry(path.native());
             return nb::typed<nb::object, std::optional<ArchiveEntry>>(found ? in_python(*found)
                                                                             : nb::none());
           })
      .def("children",
           [](const Archive& archive, const Path& path) {
             return typed_in_python(without_gil([&] { return archive.children(path.native()); }));
           })
      .def("open", [](const Archive& archive, const Path& member) {
        return archive.open(member.native());
      });
  define<Path>(module, "open_archive", {Calls::list, "members"}, [](auto& given, auto& path) {
    return Archive(path, given.keys, given.listing.snapshot, given.engine.notify, given.control,
                   as_in_python);
  });
}

void bind_reader(nb::module_& module) {
  const auto open = [](auto& given, const auto&... place) {
    return Reader(place..., given.keys, given.engine.notify, given.control, as_in_python);
  };
  const Keywords taken(Calls::list, "members");
  define<Source>(module, "open", taken, open, nb::keep_alive<0, 1>());
  define<Path, Path>(module, "open_member", taken,
                     [open](auto& given, auto& archive, auto& member) {
                       return open(given, archive, given.listing.snapshot, member.native());
                     });
  nb::class_<Reader>(module, "Reader")
      .def("size", [](const Reader& reader) { return without_gil([&] { return reader.size(); }); })
      .def("segment_size", &Reader::segment_size)
      .def("read_of_member", &read_of_member)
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
  const auto name = nb::cast<std::string>(module.attr("__name__"));
  package = nb::handle(PyImport_AddModule(name.substr(0, name.rfind('.')).c_str())).inc_ref();
  module.attr("version") = decoded(counterchain::version());
  module.attr("keywords") = nb::dict();
  nb::register_exception_translator(translate);
  bind_endpoints(module);
  bind_jobs(module);
  bind_reader(module);
  bind_archive(module);
}
