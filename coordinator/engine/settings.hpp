#pragma once

#include <variant>

#include "coordinator/engine/engine.hpp"

// The one table of settings, from which come the command line's flags and their help, Python's
// keywords and their types, and the spelling of settings in Python's hints.
namespace counterchain {

// One or several of the commands, or of Python's calls.
enum class Calls : unsigned {
  none = 0,
  keygen = 1U << 0,
  load_key = 1U << 1,
  encrypt = 1U << 2,
  decrypt = 1U << 3,
  encrypt_raw = 1U << 4,
  decrypt_raw = 1U << 5,
  archive = 1U << 6,
  extract = 1U << 7,
  // Also Python's open().
  list = 1U << 8,
  verify = 1U << 9,
  rekey = 1U << 10,
  inspect = 1U << 11,
  status = 1U << 12,
  // The commands that time schemes on a placement.
  measure = 1U << 13,
  snapshots = 1U << 14,
  diff = 1U << 15,
  prune = 1U << 16,
  all = ~0U,
};

constexpr Calls operator|(Calls a, Calls b) {
  return static_cast<Calls>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

constexpr bool overlap(Calls a, Calls b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

// All that settings can say to a call, which takes the parts that it needs.
struct CallSettings {
  EngineSettings engine;
  Control control;
  Keys keys;
  Keys new_keys;
  NewKey new_key;
  Sealing sealing;
  Opening opening;
  Raw raw;
  Archiving archiving;
  Extracting extracting;
  Listing listing;
  Comparing comparing;
  Pruning pruning;
  // For verify().
  std::optional<std::string> snapshot;
  // For Sink::file().
  bool force = false;
};

// A member's type says how each front end reads it. These are for types that do not say enough.
namespace member {

// With commas between them, or in Python as a list.
struct Hosts {
  std::optional<std::string>* list;
};
// A level, or "none".
struct Compression {
  std::optional<int>* level;
};
struct Passphrase {
  std::function<Secret()>* ask;
  std::string_view prompt;
  // It will seal something.
  bool is_new = false;
};

// `unsigned` is a count, whose range the engine checks, and `uint64_t` a size. `double` is seconds,
// and an optional one a node's speed. Keys* takes secret keys. Without a member, it is a flag that
// the command line acts on itself.
using Any = std::variant<std::monostate, bool*, unsigned*, std::optional<unsigned>*, std::uint64_t*,
                         std::optional<std::uint64_t>*, std::string*, std::optional<std::string>*,
                         std::vector<std::string>*, std::filesystem::path*,
                         std::optional<std::filesystem::path>*, std::vector<std::filesystem::path>*,
                         Bytes*, std::optional<Bytes>*, Secret*, Padding*, Keys*,
                         decltype(Keys::key_passphrase)*, decltype(Control::progress)*, double*,
                         std::optional<double>*, Hosts, Compression, Passphrase>;

}  // namespace member

struct SettingGroup {
  std::string_view title;
  // Said of its flags where only the command's other form, with or without --raw, takes them.
  std::string_view misplaced = "is for sealed files, not for --raw";
};

struct SettingTraits {
  char letter = 0;
  // If it is not the name with underscores.
  std::string_view keyword{};
  // It names a file of text that the run reads, and so must not overwrite.
  bool reads_text = false;
  // A config file's line of that name is meant for another command.
  bool is_for_one_run = false;
  // The command line adds to a config file's values, which it would otherwise replace.
  bool adds_up = false;
};

// Rows for different calls may share a name.
struct SettingRow {
  // The flag's, or empty if there is only a keyword.
  std::string_view name;
  // What --help calls the value. Empty for a switch.
  std::string_view value;
  std::string_view help;
  Calls calls;
  member::Any member{};
  SettingTraits traits{};
  SettingGroup group{};
};

// Those that any of the calls takes, in the order of --help. Only their members' types count.
std::vector<SettingRow> settings_of(Calls calls);

// `read` is given each of the call's rows, and sets its member if the user has given that setting.
CallSettings read_settings(Calls call, const std::function<void(const SettingRow&)>& read);

}  // namespace counterchain
