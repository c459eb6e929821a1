#include "coordinator/python/native/keywords.hpp"

#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <climits>

#include "common/base/letters.hpp"
#include "common/base/units.hpp"

namespace counterchain::python {
namespace {

using Path = std::filesystem::path;

// The value is not shown, since it may be a secret.
[[noreturn]] void wrong_type(const std::string& name, std::string_view wanted, nb::handle value) {
  throw nb::type_error(
      fmt::format("{} must be {}, not {}", name, wanted, nb::inst_name(value).c_str()).c_str());
}

template <typename Value>
Value converted(nb::handle value, const std::string& name, std::string_view wanted) {
  Value result{};
  if (!nb::try_cast(value, result)) {
    wrong_type(name, wanted, value);
  }
  return result;
}

nb::object given(const nb::dict& keywords, const std::string& name) {
  return keywords.get(name.c_str(), nb::none());
}

template <typename Value>
std::optional<Value> get(const nb::dict& keywords, const std::string& name,
                         std::string_view wanted) {
  return converted<std::optional<Value>>(given(keywords, name), name, wanted);
}

bool is_on(const nb::dict& keywords, const std::string& name) {
  return get<bool>(keywords, name, "True or False").value_or(false);
}

std::optional<std::string> text(const nb::dict& keywords, const std::string& name) {
  return get<std::string>(keywords, name, "a str");
}

std::optional<Path> path(const nb::dict& keywords, const std::string& name) {
  return get<Path>(keywords, name, "a path");
}

std::optional<unsigned> count(const nb::dict& keywords, const std::string& name) {
  const auto number = get<std::int64_t>(keywords, name, "an int");
  // The engine names the range.
  return number
             ? std::optional(static_cast<unsigned>(std::clamp<std::int64_t>(*number, 0, UINT_MAX)))
             : std::nullopt;
}

std::optional<std::uint64_t> size(const nb::dict& keywords, const std::string& name) {
  const nb::object value = given(keywords, name);
  if (value.is_none()) {
    return std::nullopt;
  }
  if (!nb::isinstance<nb::str>(value) && PyIndex_Check(value.ptr()) == 0) {
    wrong_type(name, "an int, or a str such as '1 MiB'", value);
  }
  return parse_size(nb::str(value).c_str(), name);
}

std::optional<Bytes> bytes(const nb::dict& keywords, const std::string& name) {
  const nb::object value = given(keywords, name);
  if (value.is_none()) {
    return std::nullopt;
  }
  if (PyObject_CheckBuffer(value.ptr()) == 0) {
    wrong_type(name, "bytes", value);
  }
  return copy_of(view_of(nb::bytes(value)));
}

Secret secret_in(nb::handle value, const std::string& name) {
  if (nb::isinstance<nb::str>(value)) {
    return Secret(view_of(nb::bytes(value.attr("encode")())));
  }
  return Secret(view_of(converted<nb::bytes>(value, name, "a str or bytes")));
}

std::function<Secret()> passphrase(const nb::dict& keywords, const std::string& name) {
  const nb::object value = given(keywords, name);
  if (value.is_none()) {
    return {};
  }
  if (path(keywords, name + "_file")) {
    throw Error(Failure::usage, fmt::format("give only one of {0} and {0}_file", name));
  }
  if (PyCallable_Check(value.ptr()) == 0) {
    return [secret = secret_in(value, name)] { return secret; };
  }
  return
      [ask = shared(value), name] { return with_gil([&] { return secret_in((*ask)(), name); }); };
}

// One alone stands for a list of one.
nb::list items(const nb::dict& keywords, const std::string& name) {
  const nb::object value = given(keywords, name);
  nb::list all;
  if (nb::isinstance<nb::iterable>(value) && !nb::isinstance<nb::str>(value) &&
      !nb::isinstance<nb::bytes>(value)) {
    all.extend(value);
  } else if (!value.is_none()) {
    all.append(value);
  }
  return all;
}

// They need not be UTF-8.
std::vector<std::string> names(const nb::dict& keywords, const std::string& name) {
  std::vector<std::string> all;
  for (const nb::handle each : items(keywords, name)) {
    all.push_back(converted<Path>(each, "each of " + name, "a str or a path"));
  }
  return all;
}

std::optional<std::string> hosts(const nb::dict& keywords, const char* name) {
  if (given(keywords, name).is_none()) {
    return std::nullopt;
  }
  return nb::cast<std::string>(nb::str(",").attr("join")(items(keywords, name)));
}

SchemeNames scheme_from(const nb::dict& keywords) {
  const SchemeNames usual;
  return {text(keywords, "cipher").value_or(usual.cipher),
          text(keywords, "mode").value_or(usual.mode),
          text(keywords, "block_keys").value_or(usual.block_keys),
          count(keywords, "processes").value_or(usual.processes)};
}

}  // namespace

EngineSettings engine_settings_from(const nb::dict& keywords) {
  EngineSettings settings{
      .placement = {.threads = count(keywords, "threads"),
                    .local = count(keywords, "local"),
                    .ssh = hosts(keywords, "ssh"),
                    .ssh_command = text(keywords, "ssh_command"),
                    .slurm = is_on(keywords, "slurm"),
                    .cluster = path(keywords, "cluster"),
                    .node_key = path(keywords, "node_key"),
                    .workers = hosts(keywords, "workers"),
                    .insecure = is_on(keywords, "insecure"),
                    .shared = path(keywords, "shared").value_or(""),
                    .node_speed = get<double>(keywords, "node_speed", "a number"),
                    .worker_program = path(keywords, "worker_program"),
                    .installed_worker = path(keywords, "installed_worker").value()},
      .recheck = is_on(keywords, "recheck"),
      .notify = [notify = shared(given(keywords, "notify"))](Notice notice,
                                                             const std::string& words) {
        with_gil([&] { (*notify)(static_cast<int>(notice), decoded(visible_text(words))); });
      }};
  settings.timeout_seconds =
      get<double>(keywords, "timeout", "a number of seconds").value_or(settings.timeout_seconds);
  settings.kernel = text(keywords, "kernel").value_or(settings.kernel);
  return settings;
}

Control control_from(const nb::dict& keywords) {
  return {.progress = [progress = shared(given(keywords, "progress"))](
                          std::uint64_t done, std::optional<std::uint64_t> total) {
    with_gil([&] {
      if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
      }
      if (!progress->is_none()) {
        (*progress)(done, total);
      }
    });
  }};
}

Keys keys_from(const nb::dict& keywords, const std::string& prefix) {
  Keys keys{.passphrase_file = path(keywords, prefix + "passphrase_file"),
            .passphrase = passphrase(keywords, prefix + "passphrase"),
            .key_passphrase_file = path(keywords, "key_passphrase_file"),
            .no_recipient_slots = is_on(keywords, "no_recipient_slots"),
            .trust_archive = is_on(keywords, "trust_archive"),
            .force = is_on(keywords, "force")};
  for (const nb::handle key : items(keywords, prefix + "keys")) {
    if (nb::isinstance<UserKey>(key)) {
      keys.loaded.push_back(nb::cast<UserKey>(key));
    } else {
      keys.keys.push_back(converted<Path>(key, "each of " + prefix + "keys", "a path or a Key"));
    }
  }
  for (const nb::handle file : items(keywords, prefix + "recipients")) {
    keys.recipients.push_back(converted<Path>(file, "each of " + prefix + "recipients", "a path"));
  }
  if (const auto ask = passphrase(keywords, "key_passphrase")) {
    keys.key_passphrase = [ask](const Path& /*key*/) { return ask(); };
  }
  return keys;
}

Sealing sealing_from(const nb::dict& keywords) {
  return {scheme_from(keywords), size(keywords, "segment_size").value_or(default_segment_size),
          is_on(keywords, "allow_weak")};
}

Opening opening_from(const nb::dict& keywords) {
  return {size(keywords, "offset").value_or(0), size(keywords, "length"),
          is_on(keywords, "salvage")};
}

Archiving archiving_from(const nb::dict& keywords) {
  return {sealing_from(keywords),     is_on(keywords, "update"),
          is_on(keywords, "delete"),  is_on(keywords, "force"),
          names(keywords, "exclude"), is_on(keywords, "drop_missing_disks")};
}

Extracting extracting_from(const nb::dict& keywords) {
  return {names(keywords, "members"), is_on(keywords, "salvage"), is_on(keywords, "force")};
}

Raw raw_from(const nb::dict& keywords) {
  return {scheme_from(keywords),       Secret(bytes(keywords, "key").value_or(Bytes())),
          bytes(keywords, "iv"),       padding_named(text(keywords, "padding").value_or("pkcs7")),
          size(keywords, "task_size"), bytes(keywords, "aad").value_or(Bytes())};
}

NewKey new_key_from(const nb::dict& keywords) {
  return {is_on(keywords, "node"), path(keywords, "key_passphrase_file"),
          passphrase(keywords, "key_passphrase")};
}

}  // namespace counterchain::python
