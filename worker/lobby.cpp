#include "worker/lobby.hpp"

#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>

namespace counterchain {
namespace {

// Strangers must leave descriptors for coordinators and their files.
std::size_t room_for_strangers() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::min<std::size_t>(Lobby::capacity, files.rlim_cur / 4);
}

}  // namespace

Lobby::Lobby(zmq::context_t& context, zmq::socket_t& socket, std::function<void(int)> on_close)
    : monitor_(context, socket, ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED),
      on_close_(std::move(on_close)),
      room_(room_for_strangers()) {}

void Lobby::update() {
  while (const std::optional<Monitor::Event> event = monitor_.next()) {
    std::erase(waiting_, event->value);
    if (event->kind == ZMQ_EVENT_ACCEPTED) {
      closed_.erase(event->value);
      waiting_.push_back(event->value);
    } else {
      closed_.insert(event->value);
      on_close_(event->value);
    }
  }
  while (waiting_.size() > room_) {
    // ZeroMQ has no call for this. It closes the descriptor itself when it sees the end.
    shutdown(waiting_.front(), SHUT_RDWR);
    waiting_.pop_front();
  }
}

bool Lobby::admit(int descriptor) {
  // Its arrival may not have been read yet.
  update();
  std::erase(waiting_, descriptor);
  return !closed_.contains(descriptor);
}

}  // namespace counterchain
