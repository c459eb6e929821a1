#include "coordinator/pool/launch_output.hpp"

#include <utility>

#include "common/base/text.hpp"
#include "coordinator/pool/launch.hpp"

namespace counterchain {

void LaunchOutput::add(std::string_view text) {
  for (const char letter : text) {
    if (letter == '\n' || letter == '\r') {
      end_line();
      continue;
    }
    line_ += letter;
    if (constexpr std::size_t kept = 4096; line_.size() == 2 * kept) {
      line_.erase(0, kept);
    }
  }
}

void LaunchOutput::end_line() {
  const std::string line(trimmed(std::exchange(line_, {})));
  if (worker_ || line.empty()) {
    return;
  }
  worker_ = announcement_in(line);
  if (worker_) {
    worker_->address.host = printable(host_.empty() ? worker_->address.host : host_);
  } else if (line.starts_with(host_marker)) {
    host_ = line.substr(host_marker.size());
  } else if (last_complaint_.empty() ||
             // A worker's hint and srun's summary come after the cause.
             (!line.starts_with("hint: ") &&
              line.find("Exited with exit code") == std::string::npos)) {
    constexpr std::string_view label = "error: ";
    last_complaint_ = printable(line.substr(line.starts_with(label) ? label.size() : 0));
  }
}

std::string LaunchOutput::cause() {
  end_line();
  if (const std::size_t at = last_complaint_.find("Permission denied ("); at != std::string::npos) {
    const bool asks = last_complaint_.find("password", at) != std::string::npos ||
                      last_complaint_.find("keyboard-interactive", at) != std::string::npos;
    return last_complaint_.substr(at) +
           (asks ? " It asks for a password; set up a key with ssh-copy-id"
                 : " It takes none of your keys; one with a passphrase must be in ssh-agent");
  }
  return last_complaint_.empty() ? "its worker did not start, and nothing said why"
                                 : last_complaint_;
}

}  // namespace counterchain
