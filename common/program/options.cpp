#include "common/program/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"

namespace counterchain {
namespace {

namespace po = boost::program_options;

po::options_description describe(const std::vector<OptionGroup>& groups, unsigned columns = 100) {
  po::options_description all(columns);
  for (const OptionGroup& group : groups) {
    po::options_description described(std::string(group.title), columns);
    for (const Option& option : group.options) {
      const std::string names = option.letter == 0
                                    ? std::string(option.name)
                                    : fmt::format("{},{}", option.name, option.letter);
      const std::string help(option.help);
      if (option.value.empty()) {
        described.add_options()(names.c_str(), help.c_str());
      } else {
        described.add_options()(names.c_str(),
                                po::value<std::string>()->value_name(std::string(option.value)),
                                help.c_str());
      }
    }
    all.add(described);
  }
  return all;
}

const Option* find(const std::vector<OptionGroup>& groups, std::string_view name) {
  for (const OptionGroup& group : groups) {
    const auto found = std::ranges::find(group.options, name, &Option::name);
    if (found != group.options.end()) {
      return &*found;
    }
  }
  return nullptr;
}

Error unknown_flag(const std::vector<OptionGroup>& groups, std::string_view flag) {
  // What follows the name may be a key.
  flag = flag.substr(0, flag.find('='));
  std::vector<std::string_view> names;
  for (const OptionGroup& group : groups) {
    std::ranges::transform(group.options, std::back_inserter(names), &Option::name);
  }
  const std::string_view nearest = nearest_name(flag, names);
  return {Failure::usage, fmt::format("unknown flag '{}'", printable(without_keys(flag))),
          nearest.empty() ? "--help lists this command's flags"
                          : fmt::format("did you mean --{}?", nearest)};
}

std::string switch_value(std::string_view name, std::string_view text) {
  const auto among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return same_name(word, text); });
  };
  if (among({"true", "yes", "on", "1"})) {
    return "true";
  }
  if (among({"false", "no", "off", "0"})) {
    return "false";
  }
  throw Error(Failure::usage, fmt::format("{} must be true or false", name));
}

// No shell has done this for a config file.
std::string with_home_expanded(std::string_view text) {
  const char* home = std::getenv("HOME");
  return home != nullptr && text.starts_with("~/") ? home + std::string(text.substr(1))
                                                   : std::string(text);
}

// As in `output = notes #2.cch`, but not in `key = my.key #laptop`.
bool may_continue_a_name(const Option& option, std::string_view comment) {
  constexpr std::array names{"FILE", "FILE.pub", "DIR", "OUT", "ARCHIVE", "PATH", "PATTERN"};
  return std::ranges::count(names, option.value) != 0 && comment.find_first_of(" \t") != 1 &&
         comment.find_first_of("./0123456789") != std::string_view::npos;
}

struct ConfigValue {
  std::string_view value;
  // What would be a comment may have been meant as more of the value.
  bool may_be_cut = false;
};

// Of a line that has an `=` before any comment.
ConfigValue setting_in(const TextLine& line, const Option& option) {
  constexpr std::size_t none = std::string_view::npos;
  const std::size_t start = line.text.find('=') + 1;
  const std::string_view rest = trimmed(line.with_comment.substr(start));
  const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
  for (std::size_t end = quoted ? rest.find(rest[0], 1) : none; end != none;
       end = rest.find(rest[0], end + 1)) {
    const std::string_view after = rest.substr(end + 1);
    if (after.empty() || (after[0] != '#' && trimmed(after).starts_with('#'))) {
      return {rest.substr(1, end - 1)};
    }
  }
  const std::string_view comment = line.comment();
  return {trimmed(line.text.substr(start)),
          !comment.empty() && (quoted || may_continue_a_name(option, comment))};
}

// Boost would take `-o=x` for the value "=x", and `-offset` for -o with the value "ffset".
void refuse_mistyped_letter(const std::vector<OptionGroup>& groups, const Option& option,
                            const po::option& parsed) {
  if (option.value.empty() || parsed.original_tokens.size() != 1 ||
      parsed.original_tokens[0].starts_with("--")) {
    return;
  }
  const std::string& word = parsed.original_tokens[0];
  const std::string& value = parsed.value.at(0);
  const bool has_equals = value.starts_with('=');
  if (has_equals || find(groups, word.substr(1, word.find('=') - 1)) != nullptr) {
    const auto shown = [](std::string_view text) { return printable(without_keys(text)); };
    const std::string likely =
        has_equals ? fmt::format("-{} {}", option.letter, value.substr(1)) : "-" + word;
    throw Error(Failure::usage, fmt::format("'{}' could mean two things", shown(word)),
                fmt::format("write `{}`, or `-{} {}` if that is the value", shown(likely),
                            option.letter, shown(value)));
  }
}

// Boost takes each word off the front by itself, which for many takes quadratic time. It also asks
// of a flag's value, alone, whether that is a flag, so a single word is left to it.
std::vector<po::option> take_leading_operands(std::vector<std::string>& words) {
  std::vector<po::option> operands;
  if (words.size() > 1) {
    const auto end = std::ranges::find_if(
        words, [](const std::string& word) { return word.size() > 1 && word[0] == '-'; });
    std::transform(words.begin(), end, std::back_inserter(operands),
                   [](const std::string& word) { return po::option("", {word}); });
    words.erase(words.begin(), end);
  }
  return operands;
}

}  // namespace

Options::Options(const std::vector<OptionGroup>& groups, const std::vector<std::string>& arguments)
    : groups_(groups) {
  const po::options_description described = describe(groups);
  try {
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    for (const po::option& parsed : po::command_line_parser(arguments)
                                        .options(described)
                                        .style(style)
                                        .extra_style_parser(take_leading_operands)
                                        .run()
                                        .options) {
      if (const Option* option = find(groups, parsed.string_key)) {
        const std::string value = option->value.empty() ? "true" : parsed.value.at(0);
        if (value.starts_with("--") && find(groups, value.substr(2)) != nullptr) {
          throw Error(Failure::usage,
                      fmt::format("--{} needs a value, and is followed by {}", option->name, value),
                      fmt::format("for a file of that name, write ./{}", value));
        }
        refuse_mistyped_letter(groups, *option, parsed);
        set(*option, value, Origin::command_line);
      } else {
        operands_.push_back(parsed.value.at(0));
      }
    }
  } catch (const po::unknown_option& error) {
    throw unknown_flag(groups, error.get_option_name());
  } catch (const po::error& error) {
    throw Error(Failure::usage, error.what());
  }
}

// Boost's own reader would take a `#` inside a path for a comment, and gives no line numbers.
void Options::add_config(const std::string& path, Origin source,
                         const std::vector<OptionGroup>& elsewhere) {
  const Secret content = read_text_file(path);
  for (const TextLine& line : content_lines(content)) {
    try {
      const std::size_t equals = line.text.find('=');
      if (equals == std::string_view::npos) {
        throw Error(Failure::usage, "expected `flag = value`");
      }
      std::string_view name = trimmed(line.text.substr(0, equals));
      name.remove_prefix(name.starts_with("--") ? 2 : 0);
      if (const Option* option = find(groups_, name); option && !option->is_for_one_run) {
        const auto [value, may_be_cut] = setting_in(line, *option);
        if (may_be_cut && (option->adds_up || this->source(name) <= source)) {
          throw Error(Failure::usage, "the `#` could start a comment, or be part of the value",
                      "put quotes around the whole value, with any comment after them");
        }
        set(*option, option->value.empty() ? switch_value(name, value) : with_home_expanded(value),
            source);
      } else if (find(elsewhere, name) == nullptr) {
        throw unknown_flag(elsewhere, name);
      }
    } catch (const Error& error) {
      throw error.at(fmt::format("{} line {}", path, line.number));
    }
  }
}

void Options::set(const Option& option, const std::string& value, Origin source) {
  if (value.empty()) {
    throw Error(Failure::usage, fmt::format("--{} is empty", option.name));
  }
  const Origin latest = this->source(option.name);
  Given& given = given_[std::string(option.name)];
  if (option.adds_up || (source == latest && option.repeats)) {
    given.emplace(source, value);
  } else if (source > latest) {
    given = {{source, value}};
  } else if (source == latest && given.begin()->second != value) {
    throw Error(Failure::usage, fmt::format("--{} is given twice", option.name));
  }
}

Origin Options::source(std::string_view name) const {
  const auto found = given_.find(name);
  return found == given_.end() ? Origin::unset : found->second.rbegin()->first;
}

std::vector<std::string> Options::all(std::string_view name) const {
  std::vector<std::string> values;
  if (has(name)) {
    for (const auto& [source, value] : given_.find(name)->second) {
      values.push_back(value);
    }
  }
  return values;
}

std::string Options::text(std::string_view name, std::string_view otherwise) const {
  return has(name) ? all(name).front() : std::string(otherwise);
}

std::uint64_t Options::count(std::string_view name, std::uint64_t least, std::uint64_t most,
                             std::uint64_t otherwise) const {
  return has(name) ? parse_count(text(name), fmt::format("--{}", name), least, most) : otherwise;
}

std::optional<std::uint64_t> Options::size(std::string_view name) const {
  return has(name) ? std::optional(parse_size(text(name), fmt::format("--{}", name)))
                   : std::nullopt;
}

std::string_view Options::one_of(const std::vector<std::string_view>& names) const {
  const auto rank = [&](std::string_view name) {
    const bool switched_off = has(name) && find(groups_, name)->value.empty() && !is_on(name);
    return switched_off ? Origin::unset : source(name);
  };
  const std::string_view chosen = *std::ranges::max_element(names, {}, rank);
  if (rank(chosen) == Origin::unset) {
    return {};
  }
  for (const std::string_view name : names) {
    if (name != chosen && rank(name) == rank(chosen)) {
      throw Error(Failure::usage,
                  fmt::format("--{} and --{} cannot be used together", chosen, name));
    }
  }
  return chosen;
}

std::string_view Options::keep_one_of(const std::vector<std::string_view>& names) {
  const std::string_view chosen = one_of(names);
  std::erase_if(given_, [&](const auto& flag) {
    return flag.first != chosen && std::ranges::count(names, flag.first) != 0;
  });
  return chosen;
}

void Options::keep_latest_of(const std::vector<std::string_view>& names) {
  forget_before(source(std::ranges::max(names, {}, [&](auto name) { return source(name); })),
                names);
}

void Options::forget_before(Origin source, const std::vector<std::string_view>& names) {
  std::erase_if(given_, [&](const auto& flag) {
    return this->source(flag.first) < source && std::ranges::count(names, flag.first) != 0;
  });
}

void Options::refuse(const std::vector<std::string_view>& names, std::string_view reason) const {
  for (const std::string_view name : names) {
    if (on_command_line(name)) {
      throw Error(Failure::usage, fmt::format("--{} {}", name, reason));
    }
  }
}

std::optional<std::string> help_asked_for(const Options& options, std::string_view name,
                                          const Usage& usage) {
  if (!options.is_on("help") && !options.is_on("usage")) {
    return std::nullopt;
  }
  std::ostringstream text;
  text << fmt::format("Usage: {} {}\n\n{}.\n\nExamples:\n", name, usage.synopsis, usage.summary);
  for (const std::string_view example : usage.examples) {
    text << "  " << example << '\n';
  }
  if (options.is_on("help")) {
    text << describe(usage.options);
    return text.str();
  }
  OptionGroup everyday{"Everyday flags (--help lists all)", {}};
  for (const std::string_view flag : usage.everyday) {
    everyday.options.push_back(*find(usage.options, flag));
  }
  constexpr unsigned terminal_columns = 80;
  text << describe({everyday}, terminal_columns);
  return text.str();
}

}  // namespace counterchain
