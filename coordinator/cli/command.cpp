#include "coordinator/cli/command.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <set>

#include "common/base/error.hpp"
#include "common/base/names.hpp"
#include "common/base/table.hpp"
#include "common/base/text.hpp"
#include "common/program/program.hpp"
#include "common/program/signals.hpp"

namespace counterchain {
namespace {

std::string overview() {
  std::string text =
      "Usage: counterchain COMMAND [FLAGS]\n\nParallel encryption, on this host or across "
      "workers.\n";
  for (const CommandGroup& group : command_groups()) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Command& command : group.commands) {
      text += fmt::format("  {:<11}{}\n", command.name, command.summary);
    }
  }
  return text + R"(
Example:
  counterchain keygen -o my.key
  counterchain archive -k my.key photos -o photos.cch --update --delete
  counterchain extract -k my.key photos.cch -o restored

`counterchain COMMAND -h` shows examples and everyday flags; --help lists all.
)";
}

std::string user_config_path() {
  const char* base = std::getenv("XDG_CONFIG_HOME");
  const char* home = std::getenv("HOME");
  if (base != nullptr && base[0] == '/') {
    return fmt::format("{}/counterchain/config", base);
  }
  return home == nullptr ? "" : fmt::format("{}/.config/counterchain/config", home);
}

// The key, cluster and config files that the flags name, each after its flag.
std::set<std::pair<std::string_view, std::string>> text_files_in(const Options& options) {
  std::set<std::pair<std::string_view, std::string>> files;
  if (options.has("config")) {
    files.emplace("config", options.text("config"));
  }
  for (const SettingRow& row : settings_of(Calls::all)) {
    for (const std::string& path : options.all(row.traits.reads_text ? row.name : "")) {
      files.emplace(row.name, path);
    }
  }
  return files;
}

void refuse_dash_beside_its_namesake(const Options& options) {
  for (const auto& [flag, path] : text_files_in(options)) {
    if (path == "-" && !means_stdin(path)) {
      throw Error(
          Failure::usage,
          fmt::format("--{} - could mean two things, since a file here has that name", flag),
          "write /dev/stdin, or ./- for the file");
    }
  }
}

// Reading a key from the input's own pipe would swallow the input, and seal nothing.
void refuse_text_from_the_input(const Options& options, const std::string& path) {
  struct stat input{};
  for (const auto& [flag, text_path] : text_files_in(options)) {
    if (path == "-" && means_stdin(text_path)) {
      throw Error(Failure::usage, fmt::format("--{} - and the input are both stdin", flag),
                  "name the input, or give each its own, as with <(command) or /dev/fd/3");
    }
  }
  if ((path == "-" ? fstat(STDIN_FILENO, &input) : stat(path.c_str(), &input)) != 0 ||
      S_ISREG(input.st_mode) || S_ISCHR(input.st_mode)) {
    return;
  }
  for (const ProtectedFile& file : text_files_named(options)) {
    if (same_file(file.status, input)) {
      throw Error(Failure::usage, file.role + " is the same pipe as the input",
                  "give each its own, as with <(command) or /dev/fd/3");
    }
  }
}

void refuse_text_from_the_inputs(const Options& options) {
  for (const std::string& path : options.operands()) {
    refuse_text_from_the_input(options, path);
  }
  if (options.operands().empty() && !options.has("from-command")) {
    refuse_text_from_the_input(options, "-");
  }
}

void add_configs(Options& options, const std::vector<Command>& all) {
  std::vector<OptionGroup> known{general_options()};
  for (const Command& command : all) {
    known.insert(known.end(), command.options.begin(), command.options.end());
  }
  if (options.has("config")) {
    options.add_config(options.text("config"), Origin::config_file, known);
  }
  if (const std::string path = user_config_path(); access(path.c_str(), F_OK) == 0) {
    options.add_config(path, Origin::user_config, known);
  }
}

}  // namespace

std::vector<CommandGroup> command_groups() {
  return {{"Files",
           {COUNTERCHAIN_ROW(Command, keygen_command), COUNTERCHAIN_ROW(Command, encrypt_command),
            COUNTERCHAIN_ROW(Command, decrypt_command), COUNTERCHAIN_ROW(Command, verify_command),
            COUNTERCHAIN_ROW(Command, rekey_command), COUNTERCHAIN_ROW(Command, inspect_command)}},
          {"Archives",
           {COUNTERCHAIN_ROW(Command, archive_command), COUNTERCHAIN_ROW(Command, extract_command),
            COUNTERCHAIN_ROW(Command, list_command), COUNTERCHAIN_ROW(Command, snapshots_command),
            COUNTERCHAIN_ROW(Command, diff_command), COUNTERCHAIN_ROW(Command, prune_command)}},
          {"Clusters", {COUNTERCHAIN_ROW(Command, status_command)}},
          {"Research",
           {COUNTERCHAIN_ROW(Command, schemes_command), COUNTERCHAIN_ROW(Command, sweep_command),
            COUNTERCHAIN_ROW(Command, reproduce_command), COUNTERCHAIN_ROW(Command, report_command),
            COUNTERCHAIN_ROW(Command, compare_command), COUNTERCHAIN_ROW(Command, analyze_command),
            COUNTERCHAIN_ROW(Command, audit_command)}}};
}

std::vector<Command> commands() {
  std::vector<Command> all;
  for (CommandGroup& group : command_groups()) {
    std::ranges::move(group.commands, std::back_inserter(all));
  }
  return all;
}

Usage usage_of(const Command& command) {
  Usage usage{command.synopsis, command.summary, command.examples, command.everyday,
              command.options};
  usage.options.push_back(general_options());
  return usage;
}

int dispatch(const std::vector<std::string>& arguments) {
  clean_up_on_signals();
  report_progress_on_signal();
  const std::vector<Command> all = commands();
  const std::string first = arguments.empty() ? "-" : arguments[0];
  if (first == "help" && arguments.size() > 1) {
    return dispatch({arguments[1], "--help"});
  }
  if (first == "--help" || first == "-h" || first == "--usage" || first == "help") {
    print(overview());
    return 0;
  }
  if (first == "--version") {
    print_version("counterchain");
    return 0;
  }
  if (first.starts_with('-')) {
    throw Error(Failure::usage,
                arguments.empty() ? "no command given" : "the command must come before its flags",
                "`counterchain --help` lists the commands");
  }

  const Command& command = find_named(all, first, "command");
  const Usage usage = usage_of(command);
  Options options(usage.options, {arguments.begin() + 1, arguments.end()});
  if (const auto help =
          help_asked_for(options, fmt::format("counterchain {}", command.name), usage)) {
    print(*help);
    return 0;
  }
  if (options.is_on("version")) {
    return dispatch({"--version"});
  }
  if (options.operands().size() > command.max_operands) {
    // The stray word is not shown, since it may be half of a key.
    throw Error(Failure::usage, fmt::format("too many arguments for {}", command.name),
                fmt::format("usage: counterchain {} {}", command.name, command.synopsis));
  }
  add_configs(options, all);
  refuse_dash_beside_its_namesake(options);
  if (command.max_operands == 1 || command.takes_many_inputs) {
    refuse_text_from_the_inputs(options);
  }
  apply_verbosity(options);
  return command.run(options);
}

std::vector<ProtectedFile> text_files_named(const Options& options) {
  std::vector<ProtectedFile> files;
  for (const auto& [flag, path] : text_files_in(options)) {
    protect_text_file(path, fmt::format("--{} {}", flag, path), files);
  }
  protect_text_file(user_config_path(), "your config", files);
  return files;
}

std::string input_path(const Options& options) {
  return options.operands().empty() ? "-" : options.operands()[0];
}

Source source_at(const std::string& path) {
  return path == "-" ? Source::descriptor(STDIN_FILENO, source_name(path)) : Source::file(path);
}

std::string source_name(const std::string& path) { return path == "-" ? "stdin" : path; }

}  // namespace counterchain
