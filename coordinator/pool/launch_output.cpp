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
  constexpr std::string_view error_label = "error: ";
  constexpr std::string_view hint_label = "hint: ";
  const std::string line(trimmed(std::exchange(line_, {})));
  if (worker_ || line.empty()) {
    return;
  }
  worker_ = announcement_in(line);
  if (worker_) {
    worker_->address.host = printable(host_.empty() ? worker_->address.host : host_);
  } else if (line.starts_with(host_marker)) {
    host_ = line.substr(host_marker.size());
  } else if (line.starts_with(error_label)) {
    own_error_ = printable(line.substr(error_label.size()));
  } else if (line.starts_with(hint_label) && last_line_.starts_with(error_label)) {
    own_error_ += "; " + printable(line.substr(hint_label.size()));
  }
  last_line_ = line.starts_with(host_marker) ? "" : printable(line);
}

std::string LaunchOutput::cause() {
  end_line();
  if (!own_error_.empty()) {
    return own_error_;
  }
  if (const std::size_t at = last_line_.find("Permission denied ("); at != std::string::npos) {
    const std::string refusal = last_line_.substr(at);
    const bool asks = refusal.find("password") != std::string::npos ||
                      refusal.find("keyboard-interactive") != std::string::npos;
    return refusal +
           (asks ? " It asks for a password; set up a key with ssh-copy-id"
                 : " It takes none of your keys; one with a passphrase must be in ssh-agent");
  }
  if (last_line_.empty()) {
    return "its worker did not start, and nothing said why";
  }
  // It may be no more than a banner.
  return last_line_.starts_with("ssh: ")
             ? last_line_
             : "its worker did not start; the last line was: " + last_line_;
}

}  // namespace counterchain
