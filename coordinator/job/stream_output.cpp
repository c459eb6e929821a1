#include "coordinator/job/stream_output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace counterchain {

StreamOutput::StreamOutput(File file, Caller caller)
    : file_(std::move(file)), type_(file_.status().st_mode), caller_(std::move(caller)) {
  if (S_ISFIFO(type_)) {
    widen_pipe(file_);
    relay_ = make_pipe(file_.name());
    widen_pipe(relay_.writing);
    fcntl(relay_.writing.descriptor(), F_SETFL, O_NONBLOCK);
  }
}

std::size_t StreamOutput::when_there_is_room(const Caller& caller,
                                             const std::function<ssize_t()>& call) const {
  for (;;) {
    if (const ssize_t count = call(); count >= 0) {
      return count;
    }
    if (errno != EAGAIN && errno != EINTR) {
      throw_system_error("cannot write " + file_.name());
    }
    caller.pulse();
    pollfd wanted{file_.descriptor(), POLLOUT, 0};
    poll(&wanted, 1, static_cast<int>(1000 * pulse_seconds));
  }
}

// O_NONBLOCK would change the file for all who share it, so each call asks not to wait. For a pipe
// only splice() can, and it takes the bytes from another pipe without copying them.
std::size_t StreamOutput::write_some(const Caller& caller, ByteView bytes) const {
  if (S_ISSOCK(type_)) {
    return when_there_is_room(
        caller, [&] { return send(file_.descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT); });
  }
  if (!S_ISFIFO(type_)) {
    file_.write(bytes);
    return bytes.size();
  }
  const std::size_t size = when_there_is_room(
      caller, [&] { return ::write(relay_.writing.descriptor(), bytes.data(), bytes.size()); });
  for (std::size_t left = size; left != 0;) {
    left -= when_there_is_room(caller, [&] {
      return splice(relay_.reading.descriptor(), nullptr, file_.descriptor(), nullptr, left,
                    SPLICE_F_NONBLOCK);
    });
  }
  return size;
}

void StreamOutput::write_for(const Caller& caller, std::uint64_t /*offset*/, ByteView bytes) {
  for (ByteView rest = bytes; !rest.empty();) {
    rest = rest.subspan(write_some(caller, rest));
  }
  if (is_stored() && BulkWriter::passes_a_step(bytes, written_)) {
    file_.leave_cache();
  }
  written_ += bytes.size();
}

bool StreamOutput::is_terminal() const { return isatty(file_.descriptor()) != 0; }

void StreamOutput::commit() {
  if (is_stored()) {
    sync_to_storage(file_, caller_);
  }
  if (is_stored() && written_ >= BulkWriter::step) {
    file_.leave_cache();
  }
  file_.close();
}

}  // namespace counterchain
