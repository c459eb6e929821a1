#include <fmt/core.h>

#include <algorithm>

#include "common/base/version.hpp"
#include "docs/generator/pages.hpp"

namespace counterchain {
namespace {

// So that what the page shows can be pasted into a shell.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string heading(const std::string& name, std::string_view synopsis, std::string_view summary) {
  std::string title = name;
  std::ranges::replace(title, ' ', '-');
  return fmt::format(
      ".TH {0} 1 \"\" \"counterchain {1}\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n.B "
      "{3}\n{4}\n",
      roff(title), version(), roff(summary), roff(name), roff(synopsis));
}

std::string entry(const Option& option) {
  return fmt::format(".TP\n\\fB{}\\-\\-{}\\fR \\fI{}\\fR\n{}\n",
                     option.letter == 0 ? "" : fmt::format("\\-{}, ", option.letter),
                     roff(option.name), roff(option.value), roff(option.help));
}

}  // namespace

std::string man_page(const std::string& name, const Usage& usage) {
  std::string page = heading(name, usage.synopsis, usage.summary) + ".SH OPTIONS\n";
  for (const OptionGroup& group : usage.options) {
    page += fmt::format(".SS {}\n", roff(group.title));
    for (const Option& option : group.options) {
      page += entry(option);
    }
  }
  page += ".SH EXAMPLES\n.EX\n";
  for (const std::string_view example : usage.examples) {
    page += roff(example) + "\n";
  }
  return page + ".EE\n.SH SEE ALSO\n.BR counterchain (1)\n";
}

std::string overview_man_page(const std::vector<CommandGroup>& groups) {
  std::string page = heading("counterchain", "COMMAND [FLAGS]",
                             "Parallel encryption, on this host or across workers") +
                     ".SH COMMANDS\n";
  for (const CommandGroup& group : groups) {
    page += fmt::format(".SS {}\n", roff(group.title));
    for (const Command& command : group.commands) {
      page += fmt::format(".TP\n.BR counterchain\\-{} (1)\n{}\n", roff(command.name),
                          roff(command.summary));
    }
  }
  return page + R"(.SH EXIT STATUS
.IP 0
Done
.IP 1
The data is damaged, or is not ours
.IP 2
Bad usage, key file, cluster file or setting, an existing output, or a limit passed
.IP 3
Cannot read or write, or the input changed
.IP 4
The workers could not finish, or disagree; for status, one is down
.IP 5
No key given opens the file
.SH FILES
.TP
.I ~/.config/counterchain/config
Defaults, as lines of \fIflag\fR = \fIvalue\fR. XDG_CONFIG_HOME replaces ~/.config.
.SH SEE ALSO
.BR counterchain\-worker (1)
)";
}

}  // namespace counterchain
