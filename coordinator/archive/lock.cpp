#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/io/naming.hpp"

namespace counterchain {
namespace {

// A process's start time tells it from a later one with its number. A dead one has none.
std::string text_for(std::string_view process) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status, '\0');
  const std::vector<std::string_view> fields =
      split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
  constexpr std::size_t state = 1;
  constexpr std::size_t start_time = 20;
  const bool runs = fields.size() > start_time && fields[state] != "Z";
  return fmt::format("{} {} {}\n", host_name(), process, runs ? fields[start_time] : "-");
}

}  // namespace

WriterLock::WriterLock(const fs::path& archive, Cleanups* cleanups)
    : path_(archive / lock_name),
      directory_(File::open(archive, O_RDONLY | O_DIRECTORY)),
      own_text_(text_for(std::to_string(getpid()))) {
  const std::string busy = "another run is writing to " + directory_.name();
  if (flock(directory_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(Failure::usage, busy, "wait until it has ended");
  }
  clear_dead_holder();
  const fs::path temporary = archive / temporary_file_name();
  const Cleanup removal = Cleanup::remove(cleanups, temporary);
  File file = create_file(temporary);
  file.write(bytes_of(own_text_));
  file.close();
  const SignalsHeld held;
  if (!rename_without_replacing({AT_FDCWD, temporary}, {AT_FDCWD, path_})) {
    throw_system_error(errno == EEXIST ? busy : "cannot create " + path_.string(),
                       errno == EEXIST ? Failure::usage : Failure::io);
  }
  release_ = Cleanup::remove(cleanups, path_);
}

std::string WriterLock::holder() const {
  return is_there(path_) ? std::string(text_of(first_bytes_of(path_, kibibyte))) : "";
}

void WriterLock::clear_dead_holder() const {
  const std::string text = holder();
  const std::vector<std::string_view> words = split(text, ' ');
  const bool is_ours = words.size() == 3;
  // It is written before it is named, so only a power cut leaves it empty.
  if (text.empty() || (is_ours && words[0] == host_name() && text != text_for(words[1]))) {
    unlink(path_.c_str());
    return;
  }
  throw Error(Failure::usage,
              is_ours ? fmt::format("another run is writing to {}: process {} on {}",
                                    directory_.name(), printable(words[1]), printable(words[0]))
                      : directory_.name() + " is locked",
              "if that has ended, remove " + path_.string());
}

void WriterLock::require_held() {
  if (holder() != own_text_) {
    release_.cancel();
    throw Error(Failure::io, "another run has taken the lock of " + directory_.name(),
                "run this again when that has ended");
  }
}

}  // namespace counterchain
