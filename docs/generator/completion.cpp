#include <fmt/core.h>

#include "common/crypto/mode/scheme.hpp"
#include "docs/generator/pages.hpp"

namespace counterchain {
namespace {

template <typename Table>
std::string names_in(const Table& table) {
  std::string names;
  for (const auto& row : table) {
    names += fmt::format(" {}", row.name);
  }
  return names;
}

std::string case_for(std::string_view name, const Usage& usage) {
  std::string flags;
  for (const OptionGroup& group : usage.options) {
    for (const Option& option : group.options) {
      flags += fmt::format(" --{}", option.name);
    }
  }
  return fmt::format("      {}) words='{}' ;;\n", name, flags);
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands, const Usage& worker) {
  std::string cases = case_for("counterchain-worker", worker);
  for (const Command& command : commands) {
    cases += case_for(command.name, usage_of(command));
  }
  return fmt::format(R"(# bash completion for counterchain and counterchain-worker
_counterchain() {{
  local command=${{1##*/}} current=$2 previous=$3 words=
  if [[ $command == counterchain ]]; then
    command=${{COMP_WORDS[1]}}
    ((COMP_CWORD > 1)) || words='{} --help --version'
  fi
  case $previous in
    --cipher) words='{}' ;;
    --mode) words='{}' ;;
    --block-keys) words='none{}' ;;
    --kernel) words='auto scalar' ;;
    --padding) words='pkcs7 none zero' ;;
  esac
  if [[ -z $words && $current == -* ]]; then
    case $command in
{}    esac
  fi
  # With no words, bash offers file names.
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _counterchain counterchain counterchain-worker
)",
                     names_in(commands), names_in(ciphers()), names_in(modes()),
                     names_in(generators()), cases);
}

}  // namespace counterchain
