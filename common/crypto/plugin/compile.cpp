#include "common/crypto/plugin/compile.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <regex>

#include "common/base/child.hpp"
#include "common/base/file.hpp"
#include "common/base/text.hpp"

namespace counterchain {

extern const char* const plugin_header_text;

namespace {

// The later ones often follow from it. Empty if there is none of that kind.
std::string first_complaint(const std::filesystem::path& log, std::string_view kind) {
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(kind) != std::string::npos) {
      return printable(line);
    }
  }
  return {};
}

}  // namespace

CompiledPlugin::CompiledPlugin(const std::filesystem::path& source, const Caller& caller)
    : directory_(caller.cleanups) {
  if (const std::string includes = directory_.reserve("counterchain");
      mkdir(includes.c_str(), S_IRWXU) != 0) {
    throw_system_error("cannot create " + includes);
  }
  directory_.create("counterchain/plugin.h").write(bytes_of(plugin_header_text));

  const File nothing = File::open("/dev/null", O_RDONLY);
  const File complaints = directory_.create("log");
  const std::string& log = complaints.name();
  const std::optional<pid_t> compiler =
      start_child({"cc", "-O3", "-march=native", "-shared", "-fPIC", "-pipe", "-MMD", "-MT", "x",
                   "-MF", list_of_sources_,
                   // Ciphers' code often reads bytes as words. A fused multiply-add would give a
                   // chaotic map other results on other CPUs.
                   "-fno-strict-aliasing", "-ffp-contract=off",
                   // Its own `encrypt` or `round` must not give way to a library's.
                   "-Wl,-Bsymbolic", "-I", directory_.path(), "-o", library(), source, "-lm"},
                  {nothing.descriptor(), complaints.descriptor(), complaints.descriptor()});
  if (!compiler) {
    throw Error(Failure::usage,
                fmt::format("cannot run cc to compile it: {}", std::strerror(errno)),
                "install a C compiler, or name a .so that was compiled elsewhere");
  }
  const Cleanup end_compiler = end_child_later(caller.cleanups, *compiler);
  if (wait_for_child(*compiler) != 0) {
    const std::string error = first_complaint(log, "error: ");
    throw Error(Failure::usage,
                "it does not compile: " + (error.empty() ? first_complaint(log, "") : error));
  }
  // A function with the wrong parameters gets no more than that, and would only crash.
  if (const std::string warning = first_complaint(log, "warning: "); !warning.empty()) {
    caller.tell(Notice::warning, "cc says: " + warning);
  }
}

// They are in make's syntax, after the target.
std::vector<std::filesystem::path> CompiledPlugin::sources() const {
  std::ifstream rule(list_of_sources_);
  const std::string text{std::istreambuf_iterator<char>(rule), {}};
  const std::regex word(R"((\\.|[^\s\\])+)");
  const std::regex escape(R"(\\([ #\t])|\$(\$))");
  std::vector<std::filesystem::path> paths;
  for (std::sregex_iterator each(text.begin(), text.end(), word), end; each != end; ++each) {
    const std::string path = std::regex_replace(each->str(), escape, "$1$2");
    if (each->position() != 0 && !path.starts_with(directory_.path())) {
      paths.emplace_back(path);
    }
  }
  return paths;
}

}  // namespace counterchain
