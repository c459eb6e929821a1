#include "coordinator/archive/lease_watch.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <fstream>

#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "common/base/hash.hpp"
#include "common/base/host.hpp"
#include "common/base/secret.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

// Zero if it is none.
int positive_number_in(std::string_view word) {
  int number = 0;
  std::from_chars(word.begin(), word.end(), number);
  return std::max(number, 0);
}

std::string short_hash_of(std::string_view text) {
  return to_hex(sha256({bytes_of(text)})).substr(0, 16);
}

struct ProcessStatus {
  std::string number;
  // It tells the process from a later one with its number.
  std::string start_time;
  bool has_ended;
};

std::optional<ProcessStatus> status_of_process(std::string_view process) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status, '\0');
  const std::vector<std::string_view> fields =
      split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
  constexpr std::size_t state = 1;
  constexpr std::size_t start_time = 20;
  if (fields.size() <= start_time) {
    return std::nullopt;
  }
  return ProcessStatus{status.substr(0, status.find(' ')), std::string(fields[start_time]),
                       fields[state] == "Z"};
}

// Empty if this kernel has no such kind.
std::string own_namespace(const std::string& kind) {
  std::string name(64, 0);
  const std::string link = "/proc/self/ns/" + kind;
  name.resize(std::max<ssize_t>(readlink(link.c_str(), name.data(), name.size()), 0));
  return name;
}

// The same only for processes that see each other's numbers and start times. Containers share host
// names, and copies of a running virtual machine share a boot ID.
std::string place_of(const std::optional<ProcessStatus>& self) {
  const std::string boot = boot_id();
  if (boot.empty() || !self || self->number != std::to_string(getpid())) {
    return to_hex(Secret::random(8).view());
  }
  return short_hash_of(
      fmt::format("{} {} {} {}", host_name(), boot, own_namespace("pid"), own_namespace("time")));
}

enum class Life { over, going_on, unknown };

Life life_of_process(std::string_view process, std::string_view start_time) {
  if (const std::optional<ProcessStatus> status = status_of_process(process)) {
    return status->has_ended || status->start_time != start_time ? Life::over : Life::going_on;
  }
  // /proc may hide other users' processes.
  const int number = positive_number_in(process);
  return number != 0 && kill(number, 0) != 0 && errno == ESRCH ? Life::over : Life::unknown;
}

// More may follow the label.
Life life_of_holder(std::string_view label) {
  const std::vector<std::string_view> parts = split(label, '-');
  return parts.size() >= 4 && parts[0] == place_of(status_of_process("self"))
             ? life_of_process(parts[1], parts[2])
             : Life::unknown;
}

std::string temporary_name_start(std::string_view label) {
  const std::string name = temporary_file_name(label);
  return name.substr(0, name.rfind('.'));
}

std::string busy_with(const std::string& subject, std::string_view process, std::string_view host) {
  return fmt::format("another run is writing to {}: process {} on {}", subject, printable(process),
                     printable(host));
}

}  // namespace

std::string new_holder_label() {
  const std::optional<ProcessStatus> self = status_of_process("self");
  return fmt::format("{}-{}-{}-{}", place_of(self), getpid(), self ? self->start_time : "0",
                     to_hex(Secret::random(8).view()));
}

std::string lease_text_start(std::string_view label) { return fmt::format("lease {} ", label); }

std::string lease_text(std::string_view label) {
  return fmt::format("{}{} {} {}\n", lease_text_start(label), lease_term_milliseconds, getpid(),
                     host_name());
}

bool is_lease_sign(std::string_view name) {
  return name.starts_with(temporary_name_start("lease-"));
}

LeaseFiles::LeaseFiles(fs::path file)
    : file_(std::move(file)),
      directory_(file_.has_parent_path() ? file_.parent_path() : "."),
      sign_start_(temporary_name_start(
          fmt::format("lease-{}-", short_hash_of(file_.filename().native()).substr(0, 8)))) {}

std::string LeaseFiles::sign_start(std::string_view label) const {
  return fmt::format("{}{}-", sign_start_, label);
}

std::vector<std::string> LeaseFiles::signs() const {
  std::vector<std::string> found;
  has_name_in(directory_, [&](std::string_view name) {
    if (name.starts_with(sign_start_)) {
      found.emplace_back(name);
    }
    return false;
  });
  return found;
}

LeaseSighting LeaseFiles::look() const {
  fresh_status_of(directory_);
  LeaseSighting seen{.signs = signs()};
  fresh_status_of(file_);
  const File file(open(file_.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC), file_);
  if (file.descriptor() >= 0) {
    Bytes bytes(kibibyte);
    file.read(bytes, 0);
    // A power cut may leave zeros in place of the text.
    const std::string_view text = text_of(bytes);
    seen.text = text.substr(0, text.find('\0'));
  } else if (errno != ENOENT && errno != ESTALE) {
    throw_system_error("cannot open " + file_.string());
  }
  return seen;
}

LeaseSighting LeaseWatch::until_free() {
  for (;;) {
    pause();
    if (LeaseSighting seen = files_.look(); !seen.text || is_abandoned(seen)) {
      return seen;
    }
  }
}

// An empty file is being written if it has a sign, and is otherwise from a crash.
bool LeaseWatch::is_abandoned(const LeaseSighting& seen) {
  const std::string text = seen.text.value_or("");
  bool have_all_gone = text.empty() || has_holder_gone(text, seen.signs);
  for (const std::string& sign : seen.signs) {
    have_all_gone &= has_been_silent(sign) ||
                     life_of_holder(sign.substr(files_.sign_start().size())) == Life::over;
  }
  return have_all_gone;
}

bool LeaseWatch::has_holder_gone(const std::string& text, const std::vector<std::string>& signs) {
  const std::vector<std::string_view> words = split(text, ' ');
  if (words.size() < 5 || words[0] != "lease" || positive_number_in(words[2]) == 0) {
    require_older_program_gone(text);
    return true;
  }
  const std::string_view process = words[3];
  const std::string_view host = trimmed(words[4]);
  const Life life = life_of_holder(words[1]);
  for (const std::string& sign : signs) {
    const bool is_renewal = first_seen_.contains(text) && !first_seen_.contains(sign);
    if (sign.starts_with(files_.sign_start(words[1])) &&
        (life == Life::going_on || (life == Life::unknown && is_renewal))) {
      throw Error(Failure::usage, busy_with(subject_, process, host), "wait until it has ended");
    }
  }
  constexpr int longest_term = 50'000;
  term_ = std::min(positive_number_in(words[2]), longest_term) / 1e3;
  if (life == Life::over || has_been_silent(text)) {
    return true;
  }
  if (!std::exchange(has_told_, true)) {
    caller_.tell(Notice::info,
                 fmt::format("waiting up to {:g} s to see if process {} on {} still writes to {}",
                             term_, printable(process), printable(host), subject_));
  }
  return false;
}

// Those never renew, so their silence proves nothing. They hold the kernel's lock on the directory.
void LeaseWatch::require_older_program_gone(const std::string& text) const {
  const std::vector<std::string_view> words = split(trimmed(text), ' ');
  const auto has_kernel_lock = [&] {
    const File directory = File::open(files_.directory(), O_RDONLY | O_DIRECTORY);
    return flock(directory.descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  };
  if (words.size() != 3 || words[0] != host_name() ||
      life_of_process(words[1], words[2]) != Life::over || has_kernel_lock()) {
    throw Error(
        Failure::usage,
        words.size() == 3 ? busy_with(subject_, words[1], words[0]) : subject_ + " is locked",
        "if that has ended, remove " + files_.file().string());
  }
}

bool LeaseWatch::has_been_silent(const std::string& text_or_sign) {
  const double now = wall_seconds();
  return now - first_seen_.try_emplace(text_or_sign, now).first->second >= term_;
}

// Of a random length, so that two contenders do not keep giving way to each other.
void LeaseWatch::pause() {
  std::array<std::uint8_t, 1> random{};
  fill_random(random);
  const double end = wall_seconds() + pause_ * (1 + random[0] / 256.0);
  caller_.wait_until([&] { return wall_seconds() >= end; });
  pause_ = std::min(2 * pause_ + 0.005, std::max(term_ / 100, 0.01));
}

}  // namespace counterchain
