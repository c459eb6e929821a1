#include "common/crypto/plugin/plugins.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "common/base/child.hpp"
#include "common/base/file.hpp"
#include "common/base/hash.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/crypto/plugin/compile.hpp"
#include "common/crypto/plugin/plugin_cipher.hpp"

namespace counterchain {
namespace {

using Paths = std::vector<std::filesystem::path>;

// Going on without that file would run other code under its cipher's name.
struct NameInUse : Error {
  explicit NameInUse(const Error& error) : Error(error) {}
};

Bytes content_of_plugin(const std::filesystem::path& path) {
  constexpr std::uint64_t most_bytes = 256 * mebibyte;
  const File file = File::open(path, O_RDONLY | O_NONBLOCK, Failure::usage);
  if (!S_ISREG(file.status().st_mode) || file.stamp().size > most_bytes) {
    throw Error(Failure::usage, "it must be a regular file of at most " + format_size(most_bytes));
  }
  Bytes content(file.stamp().size);
  content.resize(file.read(content));
  return content;
}

// Of a library, or of a source and what it includes.
std::string version_of(const Paths& files, bool is_library) {
  Digest digest{};
  for (const std::filesystem::path& path : files) {
    Bytes content = content_of_plugin(path);
    if (!is_library) {
      // A copy that has been through Windows is the same version.
      std::erase(content, '\r');
    }
    digest = sha256({digest, content});
  }
  return fmt::format("{} {}", is_library ? "library" : "source", to_hex(ByteView(digest).first(6)));
}

struct LibraryCloser {
  void operator()(void* library) const { dlclose(library); }
};
using Library = std::unique_ptr<void, LibraryCloser>;

Library open_library(const std::filesystem::path& path) {
  const auto open = [&] { return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); };
  // Its constructors run at once.
  if (const std::string ending = run_in_a_copy([&] {
        open();
        return "";
      });
      !ending.empty()) {
    throw Error(Failure::usage, ending + " while it was being loaded");
  }
  Library library(open());
  if (!library) {
    std::string_view cause = dlerror();
    if (const std::string own_name = path.string() + ": "; cause.starts_with(own_name)) {
      cause.remove_prefix(own_name.size());
    }
    throw Error(Failure::usage, "it cannot be loaded: " + printable(cause));
  }
  return library;
}

// Returns its name.
std::string add_cipher_in(const std::filesystem::path& path, std::string_view version) {
  Library library = open_library(path);
  const auto* plugin =
      static_cast<const struct counterchain_cipher*>(dlsym(library.get(), "counterchain_cipher"));
  if (plugin == nullptr) {
    throw Error(Failure::usage, "it does not define `counterchain_cipher`",
                "write `const struct counterchain_cipher counterchain_cipher = {...};`");
  }
  Cipher cipher = cipher_from(*plugin, version);
  try {
    add_cipher(std::move(cipher));
  } catch (const Error& error) {
    throw NameInUse(error);
  }
  std::ignore = library.release();
  return plugin->name;
}

struct KeptPlugin : LoadedPlugin {
  Paths sources;
};

LoadedPlugin load_plugin(const std::filesystem::path& path, const Caller& caller) {
  if (!can_load_libraries()) {
    throw Error(Failure::usage, "this is a static program, so it cannot load a plug-in",
                "use the programs of the Debian package, or of a usual build");
  }
  static std::mutex mutex;
  // Never freed, like ciphers(), whose rows point into it.
  static auto& loaded = *new std::list<KeptPlugin>;
  const bool is_library = text_of(content_of_plugin(path)).starts_with("\177ELF");
  if (!is_library && path.extension() != ".c") {
    throw Error(Failure::usage, "it is neither a shared library nor named *.c",
                "compile any other language to a .so first");
  }
  const std::filesystem::path file = std::filesystem::absolute(path);
  const std::scoped_lock lock(mutex);
  if (const auto earlier = std::ranges::find(loaded, file, &KeptPlugin::file);
      earlier != loaded.end()) {
    if (earlier->version != version_of(earlier->sources, is_library)) {
      throw NameInUse(
          {Failure::usage, "it has changed since this process loaded it",
           "start a new process, or give the new version a file and a name of its own"});
    }
    return *earlier;
  }
  std::optional<CompiledPlugin> compiled;
  const Paths sources = is_library ? Paths{file} : compiled.emplace(file, caller).sources();
  std::list<KeptPlugin> added{{{file, "", version_of(sources, is_library)}, sources}};
  KeptPlugin& kept = added.front();
  if (const auto same = std::ranges::find(loaded, kept.version, &KeptPlugin::version);
      same != loaded.end()) {
    kept.cipher = same->cipher;
  } else {
    kept.cipher = add_cipher_in(compiled ? compiled->library() : file.string(), kept.version);
  }
  loaded.splice(loaded.end(), added);
  return kept;
}

}  // namespace

[[gnu::weak]] bool can_load_libraries() { return true; }

std::vector<LoadedPlugin> load_plugins(const std::vector<std::filesystem::path>& files,
                                       const Caller& caller, bool needs_one) {
  std::vector<LoadedPlugin> plugins;
  std::vector<Error> failures;
  for (const std::filesystem::path& file : files) {
    const std::string place = "the plug-in " + printable(file.string());
    try {
      const LoadedPlugin plugin = load_plugin(file, caller);
      if (std::ranges::count(plugins, plugin.cipher, &LoadedPlugin::cipher) == 0) {
        plugins.push_back(plugin);
      }
    } catch (const NameInUse& error) {
      throw error.at(place);
    } catch (const Error& error) {
      failures.push_back(error.at(place));
    }
  }
  const bool is_fatal = needs_one && plugins.empty() && !failures.empty();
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
