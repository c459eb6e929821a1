#include "common/wire/monitor.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstring>

#include "common/wire/socket.hpp"

namespace counterchain {

Monitor::Monitor(zmq::context_t& context, zmq::socket_t& socket, int kinds)
    : watched_(socket), events_(context, zmq::socket_type::pair) {
  static std::atomic<std::uint64_t> made = 0;
  const std::string endpoint = fmt::format("inproc://monitor-{}", ++made);
  events_.set(zmq::sockopt::linger, 0);
  // A full monitor would block ZeroMQ's thread while we wait for a pipe.
  events_.set(zmq::sockopt::rcvhwm, 0);
  if (zmq_socket_monitor(socket.handle(), endpoint.c_str(), kinds) != 0) {
    throw zmq::error_t();
  }
  events_.connect(endpoint);
}

Monitor::~Monitor() { zmq_socket_monitor(watched_.handle(), nullptr, 0); }

std::optional<Monitor::Event> Monitor::next() {
  const std::vector<zmq::message_t> parts = receive_parts(events_);
  if (parts.empty()) {
    return std::nullopt;
  }
  std::uint16_t kind = 0;
  std::int32_t value = 0;
  std::memcpy(&kind, parts[0].data(), sizeof kind);
  std::memcpy(&value, parts[0].data<char>() + sizeof kind, sizeof value);
  return Event{kind, value};
}

}  // namespace counterchain
