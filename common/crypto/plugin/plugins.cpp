#include "common/crypto/plugin/plugins.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "common/base/file.hpp"
#include "common/base/hash.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/crypto/plugin/compile.hpp"
#include "common/crypto/plugin/plugin_cipher.hpp"

namespace counterchain {
namespace {

constexpr std::string_view source_kind = "source";

std::string version_in(const std::filesystem::path& path) {
  constexpr std::uint64_t most_bytes = 256 * mebibyte;
  const File file = File::open(path, O_RDONLY | O_NONBLOCK, Failure::usage);
  if (!S_ISREG(file.status().st_mode) || file.stamp().size > most_bytes) {
    throw Error(Failure::usage, "it must be a regular file of at most " + format_size(most_bytes));
  }
  Bytes content(file.stamp().size);
  content.resize(file.read(content));
  const bool is_library = text_of(content).starts_with("\177ELF");
  if (!is_library && path.extension() != ".c") {
    throw Error(Failure::usage, "it is neither a shared library nor named *.c",
                "compile any other language to a .so first");
  }
  if (!is_library) {
    // A copy that has been through Windows is the same version.
    std::erase(content, '\r');
  }
  return fmt::format("{} {}", is_library ? "library" : source_kind,
                     to_hex(ByteView(sha256({content})).first(6)));
}

struct LibraryCloser {
  void operator()(void* library) const { dlclose(library); }
};
using Library = std::unique_ptr<void, LibraryCloser>;

Library open_library(const std::filesystem::path& path) {
  Library library(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (!library) {
    std::string_view cause = dlerror();
    if (const std::string own_name = path.string() + ": "; cause.starts_with(own_name)) {
      cause.remove_prefix(own_name.size());
    }
    throw Error(Failure::usage, "it cannot be loaded: " + printable(cause));
  }
  return library;
}

LoadedPlugin load_plugin(const std::filesystem::path& path, const Caller& caller) {
  static std::mutex mutex;
  // Never freed, like ciphers(), whose rows point into it.
  static auto& loaded = *new std::list<LoadedPlugin>;
  const std::string version = version_in(path);
  const std::filesystem::path file = std::filesystem::absolute(path);
  const std::scoped_lock lock(mutex);
  for (const LoadedPlugin& earlier : loaded) {
    if (earlier.version == version) {
      return {file, earlier.cipher, version};
    }
    if (earlier.file == file) {
      throw Error(Failure::usage, "it has changed since this process loaded it",
                  "start a new process, or give the new version a file and a name of its own");
    }
  }
  Library library = version.starts_with(source_kind)
                        ? open_library(CompiledPlugin(file, caller.cleanups).library())
                        : open_library(file);
  const auto* plugin =
      static_cast<const struct counterchain_cipher*>(dlsym(library.get(), "counterchain_cipher"));
  if (plugin == nullptr) {
    throw Error(Failure::usage, "it does not define `counterchain_cipher`",
                "write `const struct counterchain_cipher counterchain_cipher = {...};`");
  }
  std::list<LoadedPlugin> added{{file, "", version}};
  add_cipher(cipher_from(*plugin, added.front().version));
  added.front().cipher = plugin->name;
  loaded.splice(loaded.end(), added);
  std::ignore = library.release();
  return loaded.back();
}

}  // namespace

[[gnu::weak]] bool can_load_libraries() { return true; }

std::vector<LoadedPlugin> load_plugins(const std::vector<std::filesystem::path>& files,
                                       const Caller& caller) {
  if (!files.empty() && !can_load_libraries()) {
    throw Error(Failure::usage, "this is a static program, so it cannot load a plug-in",
                "use the programs of the Debian package, or of a usual build");
  }
  std::vector<LoadedPlugin> plugins;
  std::vector<Error> failures;
  for (const std::filesystem::path& file : files) {
    try {
      const LoadedPlugin plugin = load_plugin(file, caller);
      if (std::ranges::count(plugins, plugin.cipher, &LoadedPlugin::cipher) == 0) {
        plugins.push_back(plugin);
      }
    } catch (const Error& error) {
      failures.push_back(error.at("the plug-in " + printable(file.string())));
    }
  }
  const bool is_fatal = plugins.empty() && !failures.empty();
  for (const Error& failure : std::span(failures).subspan(is_fatal ? 1 : 0)) {
    caller.tell(Notice::warning, failure.cause_phrase());
  }
  if (is_fatal) {
    throw Error(failures.front());
  }
  return plugins;
}

std::vector<std::filesystem::path> files_of(const std::vector<LoadedPlugin>& plugins) {
  std::vector<std::filesystem::path> files;
  std::ranges::transform(plugins, std::back_inserter(files), &LoadedPlugin::file);
  return files;
}

}  // namespace counterchain
