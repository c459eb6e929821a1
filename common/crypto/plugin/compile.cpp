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

File new_private_file(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) {
    throw_system_error("cannot make " + path.string());
  }
  return {descriptor, path};
}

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

CompiledPlugin::CompiledPlugin(const std::filesystem::path& source, const Caller& caller) {
  Cleanups* const cleanups = caller.cleanups;
  {
    const SignalsHeld held;
    directory_ = make_private_directory();
    remove_directory_ = Cleanup::remove(cleanups, directory_);
  }
  const std::filesystem::path header = directory_ / "counterchain" / "plugin.h";
  const std::filesystem::path log = directory_ / "log";
  remove_includes_ = Cleanup::remove(cleanups, header.parent_path());
  for (const std::filesystem::path& file : {header, log, library(), directory_ / "sources"}) {
    remove_files_.push_back(Cleanup::remove(cleanups, file));
  }
  if (mkdir(header.parent_path().c_str(), S_IRWXU) != 0) {
    throw_system_error("cannot make " + header.parent_path().string());
  }
  new_private_file(header).write(bytes_of(plugin_header_text));

  const File nothing = File::open("/dev/null", O_RDONLY);
  const File complaints = new_private_file(log);
  const std::optional<pid_t> compiler =
      start_child({"cc", "-O3", "-march=native", "-shared", "-fPIC", "-pipe", "-MMD", "-MT", "x",
                   "-MF", directory_ / "sources",
                   // Ciphers' code often reads bytes as words. A fused multiply-add would give a
                   // chaotic map other results on other CPUs.
                   "-fno-strict-aliasing", "-ffp-contract=off",
                   // Its own `encrypt` or `round` must not give way to a library's.
                   "-Wl,-Bsymbolic", "-I", directory_, "-o", library(), source, "-lm"},
                  {nothing.descriptor(), complaints.descriptor(), complaints.descriptor()});
  if (!compiler) {
    throw Error(Failure::usage,
                fmt::format("cannot run cc to compile it: {}", std::strerror(errno)),
                "install a C compiler, or name a .so that was compiled elsewhere");
  }
  const Cleanup end_compiler = end_child_later(cleanups, *compiler);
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
  std::ifstream rule(directory_ / "sources");
  const std::string text{std::istreambuf_iterator<char>(rule), {}};
  const std::regex word(R"((\\.|[^\s\\])+)");
  const std::regex escape(R"(\\([ #\t])|\$(\$))");
  std::vector<std::filesystem::path> paths;
  for (std::sregex_iterator each(text.begin(), text.end(), word), end; each != end; ++each) {
    const std::string path = std::regex_replace(each->str(), escape, "$1$2");
    if (each->position() != 0 && !path.starts_with(directory_.string())) {
      paths.emplace_back(path);
    }
  }
  return paths;
}

}  // namespace counterchain
