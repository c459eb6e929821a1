#include "common/base/phrase.hpp"

namespace counterchain {

std::string as_on_command_line(const Mention& mention) {
  if (const auto* setting = std::get_if<Setting>(&mention)) {
    return (setting->name.size() == 1 ? "-" : "--") + setting->name +
           (setting->value.empty() ? "" : " ") + setting->value;
  }
  const auto& command = std::get<Subcommand>(mention);
  std::string words = "`counterchain " + command.name;
  for (const Setting& setting : command.settings) {
    words += " " + as_on_command_line(setting);
  }
  return words + "`";
}

std::string Phrase::spelled(const Speller& spell) const {
  std::string text;
  for (const auto& part : parts_) {
    if (const auto* mention = std::get_if<Mention>(&part)) {
      text += spell ? spell(*mention) : as_on_command_line(*mention);
    } else {
      text += std::get<std::string>(part);
    }
  }
  return text;
}

void Phrase::fill(std::string_view pattern, std::initializer_list<Phrase> arguments) {
  for (const Phrase& argument : arguments) {
    const std::size_t gap = std::min(pattern.find("{}"), pattern.size());
    parts_.emplace_back(std::string(pattern.substr(0, gap)));
    parts_.insert(parts_.end(), argument.parts_.begin(), argument.parts_.end());
    pattern.remove_prefix(std::min(gap + 2, pattern.size()));
  }
  parts_.emplace_back(std::string(pattern));
}

}  // namespace counterchain
