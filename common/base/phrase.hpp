#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace counterchain {

// By its flag's name or letter, without dashes. A value in capitals stands for any: FILE.
struct Setting {
  std::string name;
  std::string value{};
};

struct Subcommand {
  std::string name;
  std::vector<Setting> settings{};
};

using Mention = std::variant<Setting, Subcommand>;
// Each front end has its own: --force, or force=True.
using Speller = std::function<std::string(const Mention&)>;

std::string as_on_command_line(const Mention& mention);

// Text for people, in which settings and commands stay data until a front end spells them.
class Phrase {
 public:
  Phrase() = default;
  Phrase(std::string text) : parts_{std::move(text)} {}
  Phrase(const char* text) : Phrase(std::string(text)) {}
  Phrase(std::string_view text) : Phrase(std::string(text)) {}
  Phrase(Setting setting) : parts_{Mention(std::move(setting))} {}
  Phrase(Subcommand command) : parts_{Mention(std::move(command))} {}
  // Each {} takes the next argument.
  template <typename... More>
  Phrase(const char* pattern, const Phrase& first, const More&... more) {
    fill(pattern, {first, Phrase(more)...});
  }

  // Without a speller, as on the command line.
  std::string spelled(const Speller& spell = {}) const;

 private:
  void fill(std::string_view pattern, std::initializer_list<Phrase> arguments);

  std::vector<std::variant<std::string, Mention>> parts_;
};

// What a job has to say that is no failure, from the least urgent to the most.
enum class Notice {
  detail,
  info,
  warning,
  // Data is at risk.
  caution,
};

using Notify = std::function<void(Notice, const std::string&)>;

}  // namespace counterchain
