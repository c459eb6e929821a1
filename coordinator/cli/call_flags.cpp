#include "coordinator/cli/call_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <climits>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "common/task/pace.hpp"
#include "coordinator/cli/terminal.hpp"

namespace counterchain {
namespace {

// Sets a member from a flag that is given.
struct FlagReader {
  std::string flag;
  std::vector<std::string> values;

  const std::string& text() const { return values.front(); }
  bool is_on() const { return text() == "true"; }

  void operator()(std::monostate /*none*/) const {}
  void operator()(decltype(Control::progress)* /*drawn_by_us*/) const {}
  void operator()(bool* on) const { *on = is_on(); }
  void operator()(std::uint64_t* size) const { *size = parse_size(text(), flag); }
  void operator()(std::string* word) const { *word = text(); }
  void operator()(std::filesystem::path* path) const { *path = text(); }
  void operator()(Bytes* bytes) const { *bytes = from_hex(text(), flag); }
  void operator()(Secret* key) const { *key = Secret(from_hex(text(), flag)); }
  void operator()(Padding* padding) const { *padding = padding_named(text()); }
  void operator()(Keys* keys) const { (*this)(&keys->keys); }
  void operator()(member::Hosts hosts) const { *hosts.list = text(); }
  void operator()(member::Compression compression) const {
    const std::string_view word = trimmed(text());
    int level = 0;
    // The engine refuses zero, and names the levels.
    if (std::from_chars(word.begin(), word.end(), level).ptr != word.end()) {
      level = 0;
    }
    *compression.level = word == "none" ? std::nullopt : std::optional(level);
  }
  void operator()(double* seconds) const { *seconds = parse_seconds(text(), flag); }
  void operator()(std::optional<double>* speed) const {
    *speed = parse_factor(text(), flag, least_node_speed, 1);
  }
  void operator()(unsigned* count) const {
    if (trimmed(text()).find_first_not_of("0123456789") != std::string_view::npos) {
      throw Error(Failure::usage,
                  fmt::format("{} must be a whole number, not '{}'", flag, printable(text())));
    }
    // The engine names the range of one that is too large.
    constexpr std::size_t most_digits = 9;
    const std::string_view digits = trimmed(text());
    *count = digits.size() - std::min(digits.size(), digits.find_first_not_of('0')) > most_digits
                 ? UINT_MAX
                 : static_cast<unsigned>(parse_count(digits, flag, 0, UINT_MAX));
  }
  void operator()(const member::Passphrase& passphrase) const {
    if (is_on()) {
      *passphrase.ask = std::bind_front(passphrase.is_new ? ask_new_passphrase : ask_passphrase,
                                        std::string(passphrase.prompt));
    }
  }
  void operator()(decltype(Keys::key_passphrase)* ask) const {
    if (is_on()) {
      *ask = [](const std::filesystem::path& key) {
        return ask_passphrase("Passphrase for " + printable(key.string()));
      };
    }
  }
  template <typename Value>
  void operator()(std::optional<Value>* value) const {
    (*this)(&value->emplace());
  }
  template <typename Value>
  void operator()(std::vector<Value>* all) const {
    all->assign(values.begin(), values.end());
  }
};

Option option_of(const SettingRow& row) {
  const bool repeats = std::holds_alternative<Keys*>(row.member) ||
                       std::holds_alternative<std::vector<std::string>*>(row.member) ||
                       std::holds_alternative<std::vector<std::filesystem::path>*>(row.member);
  return {row.name,          row.value, row.help,
          row.traits.letter, repeats,   row.traits.is_for_one_run,
          row.traits.adds_up};
}

// `encrypt` and `decrypt` have the flags of two calls each.
void drop_other_form(Options& options, Calls call) {
  for (const Calls forms :
       {Calls::encrypt | Calls::encrypt_raw, Calls::decrypt | Calls::decrypt_raw}) {
    if (!overlap(forms, call)) {
      continue;
    }
    for (const SettingRow& row : settings_of(forms)) {
      if (!overlap(row.calls, call)) {
        options.refuse({row.name}, row.group.misplaced);
        options.forget_configured({row.name});
      }
    }
  }
}

// One source's keys beside another's could be meant as more keys, or as the only ones.
void refuse_mixed_sources(const Options& options, std::vector<std::string_view> flags) {
  std::erase_if(flags, [&](std::string_view flag) { return !options.has(flag); });
  if (flags.empty()) {
    return;
  }
  const auto [earlier, later] =
      std::ranges::minmax(flags, {}, [&](std::string_view flag) { return options.source(flag); });
  if (options.source(earlier) != options.source(later)) {
    throw Error(
        Failure::usage,
        fmt::format(
            "--{} is given, and a config file has `{} = {}`: should that open the result too?",
            later, earlier, without_keys(options.text(earlier))),
        fmt::format("if so, give --{} as well; if not, add --no-configured-keys", earlier));
  }
}

void choose_keys(Options& options, Calls call) {
  const std::vector<std::string_view> keys{"key", "recipient", "ask-passphrase", "passphrase-file"};
  if (options.is_on("no-configured-keys")) {
    options.keep_latest_of(keys);
  }
  // The command line's are all the new keys: a configured one may be the one to be revoked.
  options.keep_latest_of({"new-key", "new-recipient", "ask-new-passphrase", "new-passphrase-file"});
  // A config file's passphrase is not meant for a node key.
  if (options.is_on("node")) {
    options.forget_configured({"ask-key-passphrase", "key-passphrase-file"});
  }
  options.keep_one_of({"ask-passphrase", "passphrase-file"});
  options.keep_one_of({"ask-key-passphrase", "key-passphrase-file"});
  options.keep_one_of({"ask-new-passphrase", "new-passphrase-file"});
  options.keep_one_of({"key-hex", "key-hex-file"});
  if (overlap(call, Calls::encrypt | Calls::archive)) {
    refuse_mixed_sources(options, keys);
  }
}

// The engine then checks what is left.
void choose_placement(Options& options) {
  const std::string_view chosen = options.keep_one_of(placement_flags());
  const bool is_launched = chosen == "ssh" || chosen == "slurm";
  // A config file's speed is for simulations, and its worker and its share are those of other
  // hosts.
  for (const auto& [flag, applies] :
       {std::pair("node-speed", false),
        {"worker-program", is_launched},
        {"ssh-command", chosen == "ssh"},
        {"insecure", chosen == "workers"},
        {"shared", is_launched || chosen == "cluster" || chosen == "workers"}}) {
    if (!applies) {
      options.forget_configured({flag});
    }
  }
  if (!is_launched && chosen != "local") {
    options.refuse({"worker-program"}, "needs --local, --ssh or --slurm");
  }
}

Secret raw_key_in(const std::string& path) {
  const Secret text = read_text_file(path);
  Secret digits;
  for (const TextLine& line : content_lines(text)) {
    digits =
        Secret::joined(digits.view(), Secret::joined(bytes_of(line.text), bytes_of(" ")).view());
  }
  return Secret(from_hex(text_of(digits.view()), "the key in " + path));
}

void complete_raw(const Options& options, Raw& raw) {
  if (options.on_command_line("plugin") && !options.has("cipher")) {
    throw Error(Failure::usage, "--plugin adds a cipher, and no --cipher says which one to use",
                "add --cipher " + plugins_from(options).front().cipher);
  }
  // A config file's padding is for the modes that pad.
  if (!Scheme(raw.scheme).mode().padded && !options.on_command_line("padding")) {
    raw.padding = Raw().padding;
  }
  if (options.has("key-hex-file")) {
    raw.key = raw_key_in(options.text("key-hex-file"));
  } else if (!options.has("key-hex")) {
    throw Error(Failure::usage, "--raw needs a key in hex",
                "use --key-hex-file FILE, or --key-hex HEX, which other users can see in `ps`");
  }
}

}  // namespace

std::vector<OptionGroup> options_of(Calls calls) {
  std::vector<OptionGroup> groups;
  for (const SettingRow& row : settings_of(calls)) {
    if (groups.empty() || groups.back().title != row.group.title) {
      groups.push_back({row.group.title, {}});
    }
    if (!row.name.empty()) {
      groups.back().options.push_back(option_of(row));
    }
  }
  return groups;
}

Option option_named(std::string_view name) {
  const std::vector<SettingRow> rows = settings_of(Calls::all);
  return option_of(rows.at(std::ranges::find(rows, name, &SettingRow::name) - rows.begin()));
}

const std::vector<LoadedPlugin>& plugins_from(const Options& options) {
  const std::vector<std::string> files = options.all("plugin");
  // This run may well not need a config file's.
  static const std::vector<LoadedPlugin> loaded = load_plugins(
      {files.begin(), files.end()}, program_caller(), options.on_command_line("plugin"));
  return loaded;
}

CallSettings call_settings_from(const Options& given, Calls call) {
  Options options = given;
  drop_other_form(options, call);
  choose_keys(options, call);
  choose_placement(options);
  // A config file's snapshot is one to read, and its rules are not for dropping one.
  if (call == Calls::prune) {
    options.forget_configured({"snapshot"});
    if (options.has("snapshot")) {
      options.forget_configured({"keep-last", "keep-daily", "keep-weekly", "keep-monthly"});
    }
  }
  CallSettings settings = read_settings(call, [&](const SettingRow& row) {
    if (options.has(row.name)) {
      std::visit(FlagReader{fmt::format("--{}", row.name), options.all(row.name)}, row.member);
    }
  });
  if (!settings.engine.plugins.empty()) {
    settings.engine.plugins = files_of(plugins_from(options));
  }
  if (overlap(call, Calls::encrypt_raw | Calls::decrypt_raw)) {
    complete_raw(options, settings.raw);
  }
  settings.engine.notify = log::notice;
  std::error_code without_proc;
  settings.engine.placement.installed_worker =
      std::filesystem::read_symlink("/proc/self/exe", without_proc).parent_path() /
      "counterchain-worker";
  return settings;
}

}  // namespace counterchain
