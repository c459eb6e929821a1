#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace counterchain {

// One definition serves the command line, config files and --help.
struct Option {
  std::string_view name;
  // What --help calls the value. Empty for a switch.
  std::string_view value;
  std::string_view help;
  char letter = 0;
  bool repeats = false;
  // Config files cannot set it.
  bool is_for_one_run = false;
  // Its values follow those of earlier sources, and do not replace them.
  bool adds_up = false;
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

// All that --help, the man pages and completion say of a command.
struct Usage {
  // What follows the name in the usage line.
  std::string_view synopsis;
  std::string_view summary;
  std::vector<std::string_view> examples;
  // The names of the flags that -h shows, which must fit 30 lines of 80 columns.
  std::vector<std::string_view> everyday;
  std::vector<OptionGroup> options;
};

// A later source wins.
enum class Origin { unset, user_config, config_file, command_line };

// The options that a run was given. Accessors take names without dashes, and throw usage errors.
class Options {
 public:
  // Words that are not flags are operands.
  Options(const std::vector<OptionGroup>& groups, const std::vector<std::string>& arguments);

  // Reads `flag = value` lines. Flags in `elsewhere` belong to other commands, and are skipped.
  void add_config(const std::string& path, Origin source,
                  const std::vector<OptionGroup>& elsewhere);

  const std::vector<std::string>& operands() const { return operands_; }
  Origin source(std::string_view name) const;
  bool has(std::string_view name) const { return source(name) != Origin::unset; }
  bool on_command_line(std::string_view name) const { return source(name) == Origin::command_line; }

  bool is_on(std::string_view name) const { return text(name) == "true"; }
  std::string text(std::string_view name, std::string_view otherwise = {}) const;
  std::vector<std::string> all(std::string_view name) const;
  std::uint64_t count(std::string_view name, std::uint64_t least, std::uint64_t most,
                      std::uint64_t otherwise) const;
  std::optional<std::uint64_t> size(std::string_view name) const;

  // Of flags that exclude each other, the one from the latest source, or an empty string.
  std::string_view one_of(const std::vector<std::string_view>& names) const;

  // Likewise, and forgets the others.
  std::string_view keep_one_of(const std::vector<std::string_view>& names);
  // Forgets those of them that come from an earlier source than any other does.
  void keep_latest_of(const std::vector<std::string_view>& names);
  void forget_configured(const std::vector<std::string_view>& names) {
    forget_before(Origin::command_line, names);
  }

  // Throws "--NAME <reason>" if one of them is on the command line.
  void refuse(const std::vector<std::string_view>& names, std::string_view reason) const;

 private:
  // In the order of their sources.
  using Given = std::multimap<Origin, std::string>;

  void set(const Option& option, const std::string& value, Origin source);
  void forget_before(Origin source, const std::vector<std::string_view>& names);

  std::vector<OptionGroup> groups_;
  std::map<std::string, Given, std::less<>> given_;
  std::vector<std::string> operands_;
};

// What --help or -h prints, if either is given. `name` is the command as it is typed.
std::optional<std::string> help_asked_for(const Options& options, std::string_view name,
                                          const Usage& usage);

}  // namespace counterchain
