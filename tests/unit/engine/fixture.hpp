#pragma once

#include <gmock/gmock.h>

#include <fstream>

#include "coordinator/engine/engine.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {

inline constexpr Argon2Cost cheap{8, 1};
inline constexpr std::size_t small_segment = 4096;

inline std::function<Secret()> typed(const std::string& text) {
  return [text] { return Secret(bytes_of(text)); };
}

inline EngineSettings on_local_workers(unsigned count) {
  return {.placement = {.local = count, .worker_program = WORKER_PROGRAM}};
}

inline pid_t only_child() {
  pid_t child = 0;
  if (!(std::ifstream("/proc/thread-self/children") >> child)) {
    throw std::runtime_error("this thread has no child");
  }
  return child;
}

class WithKeys : public testing::Test {
 protected:
  Bytes sealed(ByteView plaintext, const SchemeNames& scheme = {}) {
    Bytes bytes;
    engine.seal(Source::memory(plaintext), Sink::memory(bytes), keys,
                {scheme, small_segment, true});
    return bytes;
  }

  Bytes opened(const Source& source, const Keys& with) {
    Bytes bytes;
    engine.open(source, Sink::memory(bytes), with);
    return bytes;
  }

  // It gives a little at a time.
  static Source trickling(ByteView bytes) {
    return Source::stream([bytes](MutableBytes out) mutable {
      const std::size_t count = std::min({bytes.size(), out.size(), std::size_t{1000}});
      copy_bytes(bytes.first(count), out);
      bytes = bytes.subspan(count);
      return count;
    });
  }

  ScratchDirectory directory;
  Engine engine{{.placement = {.threads = 2}}};
  Keys keys{.loaded = {UserKey(Secret::random(key_size_in_text))}};
  Keys other_keys{.loaded = {UserKey(Secret::random(key_size_in_text))}};
  Bytes plain = seeded_bytes(10 * small_segment + 123, 1);
};

}  // namespace counterchain::test
