#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <climits>

#include "common/base/letters.hpp"
#include "common/base/names.hpp"
#include "common/base/units.hpp"
#include "coordinator/python/native/native.hpp"

namespace counterchain::python {
namespace {

// Empty if it is only a flag.
std::string keyword_of(const SettingRow& row) {
  std::string keyword(row.traits.keyword.empty() ? row.name : row.traits.keyword);
  std::ranges::replace(keyword, '-', '_');
  return std::holds_alternative<std::monostate>(row.member) ? "" : keyword;
}

// The aliases are those of write_types.py.
struct Annotation {
  const char* operator()(std::monostate /*none*/) const { return "None"; }
  const char* operator()(bool* /*on*/) const { return "bool"; }
  const char* operator()(unsigned* /*count*/) const { return "int"; }
  const char* operator()(std::uint64_t* /*size*/) const { return "Size"; }
  const char* operator()(std::string* /*word*/) const { return "str"; }
  const char* operator()(Path* /*path*/) const { return "Path"; }
  const char* operator()(Bytes* /*bytes*/) const { return "bytes"; }
  const char* operator()(Secret* /*key*/) const { return "bytes"; }
  const char* operator()(Padding* /*padding*/) const { return "str"; }
  const char* operator()(Keys* /*keys*/) const { return "Path | Key | Iterable[Path | Key]"; }
  const char* operator()(member::Hosts /*hosts*/) const { return "str | Iterable[str]"; }
  const char* operator()(member::Compression /*level*/) const { return "Compression"; }
  const char* operator()(double* /*number*/) const { return "float"; }
  const char* operator()(member::Passphrase /*passphrase*/) const { return "Passphrase"; }
  const char* operator()(decltype(Keys::key_passphrase)* /*ask*/) const { return "Passphrase"; }
  const char* operator()(decltype(Control::progress)* /*show*/) const { return "Progress"; }
  template <typename Name>
  const char* operator()(std::vector<Name>* /*names*/) const {
    return "Path | Iterable[Path]";
  }
  template <typename Value>
  const char* operator()(std::optional<Value>* /*value*/) const {
    return (*this)(static_cast<Value*>(nullptr));
  }
};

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

Secret secret_in(nb::handle value, const std::string& name) {
  if (nb::isinstance<nb::str>(value)) {
    return Secret(view_of(nb::bytes(value.attr("encode")())));
  }
  return Secret(view_of(converted<nb::bytes>(value, name, "a str or bytes")));
}

// Sets a member from a keyword that is not None.
struct KeywordReader {
  const nb::dict& keywords;
  std::string name;
  nb::object value;

  void operator()(std::monostate /*none*/) const {}
  void operator()(bool* on) const { *on = converted<bool>(value, name, "True or False"); }
  void operator()(std::string* word) const { *word = converted<std::string>(value, name, "a str"); }
  void operator()(Path* path) const { *path = converted<Path>(value, name, "a path"); }
  void operator()(Bytes* bytes) const { *bytes = buffer(); }
  void operator()(Secret* key) const { *key = Secret(buffer()); }
  void operator()(Padding* padding) const {
    *padding = padding_named(converted<std::string>(value, name, "a str"));
  }
  void operator()(unsigned* count) const {
    const auto number = converted<std::int64_t>(value, name, "an int");
    // Some tools take -1 for "all", so it must not pass for a rule that keeps nothing.
    if (number < 0) {
      throw Error(Failure::usage, fmt::format("`{}` cannot be negative", name));
    }
    *count = static_cast<unsigned>(std::min<std::int64_t>(number, UINT_MAX));
  }
  void operator()(std::uint64_t* size) const {
    if (!nb::isinstance<nb::str>(value) && PyIndex_Check(value.ptr()) == 0) {
      wrong_type(name, "an int, or a str such as '1 MiB'", value);
    }
    *size = parse_size(nb::str(value).c_str(), name);
  }
  void operator()(Keys* keys) const {
    for (const nb::handle key : items()) {
      if (nb::isinstance<UserKey>(key)) {
        keys->loaded.push_back(nb::cast<UserKey>(key));
      } else {
        keys->keys.push_back(converted<Path>(key, "each of " + name, "a path or a Key"));
      }
    }
  }
  void operator()(member::Hosts hosts) const {
    *hosts.list = nb::cast<std::string>(nb::str(",").attr("join")(items()));
  }
  void operator()(member::Compression compression) const {
    constexpr std::string_view wanted = R"(an int or "none")";
    if (!nb::isinstance<nb::str>(value)) {
      *compression.level = static_cast<int>(
          std::clamp<std::int64_t>(converted<std::int64_t>(value, name, wanted), INT_MIN, INT_MAX));
    } else if (value.equal(nb::str("none"))) {
      compression.level->reset();
    } else {
      throw Error(Failure::usage, fmt::format("`{}` must be {}", name, wanted));
    }
  }
  void operator()(double* number) const { *number = converted<double>(value, name, "a number"); }
  void operator()(const member::Passphrase& passphrase) const { *passphrase.ask = asking(); }
  void operator()(decltype(Keys::key_passphrase)* for_key) const {
    *for_key = [ask = asking()](const Path& /*key*/) { return ask(); };
  }
  // It is called with the GIL.
  void operator()(decltype(Control::progress)* progress) const {
    *progress = [show = shared(value)](std::uint64_t done, std::optional<std::uint64_t> total) {
      (*show)(done, total);
    };
  }
  // Names need not be UTF-8.
  template <typename Name>
  void operator()(std::vector<Name>* names) const {
    for (const nb::handle each : items()) {
      names->push_back(converted<Path>(each, "each of " + name, "a str or a path"));
    }
  }
  template <typename Value>
  void operator()(std::optional<Value>* optional) const {
    (*this)(&optional->emplace());
  }

  Bytes buffer() const {
    if (PyObject_CheckBuffer(value.ptr()) == 0) {
      wrong_type(name, "bytes", value);
    }
    return copy_of(view_of(nb::bytes(value)));
  }

  // One alone stands for a list of one.
  nb::list items() const {
    const bool is_many = nb::isinstance<nb::iterable>(value) && !nb::isinstance<nb::str>(value) &&
                         !nb::isinstance<nb::bytes>(value);
    return nb::list(is_many ? value : nb::make_tuple(value));
  }

  std::function<Secret()> asking() const {
    if (!keywords.get((name + "_file").c_str(), nb::none()).is_none()) {
      throw Error(Failure::usage, fmt::format("give only one of {0} and {0}_file", name));
    }
    if (PyCallable_Check(value.ptr()) == 0) {
      return [secret = secret_in(value, name)] { return secret; };
    }
    return [ask = shared(value), keyword = name] {
      return with_gil([&] { return secret_in((*ask)(), keyword); });
    };
  }
};

void refuse_unknown(const nb::dict& keywords, const nb::dict& known) {
  for (const auto [keyword, value] : keywords) {
    if (!known.contains(keyword)) {
      std::vector<std::string_view> names;
      for (const auto [name, type] : known) {
        names.emplace_back(nb::borrow<nb::str>(name).c_str());
      }
      const auto given = nb::cast<std::string>(keyword);
      const std::string near(nearest_name(given, names));
      throw nb::type_error(fmt::format("unexpected keyword '{}'{}", given,
                                       near.empty() ? "" : "; is it '" + near + "'?")
                               .c_str());
    }
  }
}

// A value in capitals stands for any.
bool is_placeholder(std::string_view value) {
  return std::ranges::any_of(value, [](char c) { return c >= 'A' && c <= 'Z'; });
}

// As it stands in a call.
std::string argument_for(const Setting& setting, const SettingRow& row) {
  std::string keyword = keyword_of(row);
  const std::string& value = setting.value;
  if (std::holds_alternative<bool*>(row.member)) {
    return keyword + "=True";
  }
  if (value.empty()) {
    return keyword;
  }
  return is_placeholder(value) || value.find_first_not_of("0123456789") == std::string::npos
             ? fmt::format("{}={}", keyword, value)
             : fmt::format("{}=\"{}\"", keyword, value);
}

SettingRow row_for(const Setting& setting) {
  for (const SettingRow& row : settings_of(Calls::all)) {
    if (setting.name == row.name || setting.name == std::string(1, row.traits.letter)) {
      return row;
    }
  }
  return {};
}

std::string call_for(const Subcommand& command) {
  std::string name = command.name;
  std::vector<std::string> arguments;
  for (const Setting& setting : command.settings) {
    const SettingRow row = row_for(setting);
    if (row.name == "raw") {
      name += "_raw";
    } else if (row.name == "output") {
      arguments.insert(arguments.begin(), setting.value);
    } else {
      arguments.push_back(argument_for(setting, row));
    }
  }
  return fmt::format("`{}({})`", name, fmt::join(arguments, ", "));
}

}  // namespace

CallSettings settings_in(const nb::dict& keywords, const Keywords& taken) {
  refuse_unknown(keywords, keyword_types(taken));
  CallSettings given = read_settings(taken.call, [&](const SettingRow& row) {
    const std::string name = keyword_of(row);
    if (const nb::object value = keywords.get(name.c_str(), nb::none()); !value.is_none()) {
      std::visit(KeywordReader{keywords, name, value}, row.member);
    }
  });
  given.engine.placement.installed_worker =
      nb::cast<Path>(package.attr("__file__")).replace_filename("counterchain-worker");
  given.engine.notify = [](Notice notice, const std::string& words) {
    with_gil([&] {
      package.attr("_errors").attr("tell")(static_cast<int>(notice), decoded(visible_text(words)));
    });
  };
  given.control.progress = [show = given.control.progress](std::uint64_t done,
                                                           std::optional<std::uint64_t> total) {
    with_gil([&] {
      if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
      }
      if (show) {
        show(done, total);
      }
    });
  };
  return given;
}

nb::dict keyword_types(const Keywords& taken) {
  nb::dict types;
  for (const SettingRow& row : settings_of(taken.call)) {
    if (const std::string keyword = keyword_of(row); !keyword.empty() && keyword != taken.unused) {
      types[keyword.c_str()] = std::visit(Annotation(), row.member);
    }
  }
  return types;
}

std::string as_in_python(const Mention& mention) {
  if (const auto* command = std::get_if<Subcommand>(&mention)) {
    return call_for(*command);
  }
  const auto& setting = std::get<Setting>(mention);
  const SettingRow row = row_for(setting);
  if (row.name == "output") {
    return "a path as the target";
  }
  if (row.name == "raw") {
    return "the `_raw` of the call's name";
  }
  if (keyword_of(row).empty()) {
    return as_on_command_line(mention);
  }
  // Such a flag takes hex, and its value in a hint counts the digits.
  if (std::visit(Annotation(), row.member) == std::string_view("bytes") && !setting.value.empty()) {
    return fmt::format("`{}` that many bytes", keyword_of(row));
  }
  return fmt::format("`{}`",
                     is_placeholder(setting.value) ? keyword_of(row) : argument_for(setting, row));
}

}  // namespace counterchain::python
