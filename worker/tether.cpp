#include "worker/tether.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/base/clock.hpp"
#include "common/base/file.hpp"
#include "common/base/text.hpp"

namespace counterchain {

Tether::Tether(std::optional<double> longest_silence)
    : longest_silence_(longest_silence), asked_at_(wall_seconds()) {}

PublicKey Tether::read_coordinator_key() {
  const File input = File::duplicate(STDIN_FILENO, "stdin");
  const double deadline = wall_seconds() + longest_silence_.value();
  std::string line;
  while (wall_seconds() < deadline) {
    std::uint8_t byte = 0;
    const std::optional<std::size_t> count = input.read_within({&byte, 1}, poll_seconds());
    if (count == 0) {
      break;
    }
    // A login script may have taken the start of a line, and the key will come again.
    if (byte == '\n' && holds_key_text(line)) {
      return public_key_from_text(KeyKind::node_public, trimmed(line), "stdin");
    }
    if (constexpr std::size_t longest = 200; byte == '\n' || line.size() == longest) {
      line.clear();
    } else if (count) {
      line += static_cast<char>(byte);
    }
  }
  throw Error(Failure::usage, "the coordinator's key did not arrive on stdin",
              "nothing between the two may read or close it, as `ssh -n` does");
}

double Tether::poll_seconds() const { return longest_silence_ ? 0.25 : -1; }

bool Tether::holds(bool is_readable) {
  // A batch system may suspend both ends, and that is no silence.
  const double now = wall_seconds();
  silence_ += std::min(now - std::exchange(asked_at_, now), 2 * poll_seconds());
  if (is_readable) {
    silence_ = 0;
    std::array<char, 256> ignored{};
    return read(STDIN_FILENO, ignored.data(), ignored.size()) > 0;
  }
  return !longest_silence_ || silence_ < *longest_silence_;
}

}  // namespace counterchain
