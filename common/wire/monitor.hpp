#pragma once

#include <optional>
#include <zmq.hpp>

namespace counterchain {

// What becomes of a socket's connections, which ZeroMQ reports nowhere else. The socket must
// outlive it.
class Monitor {
 public:
  struct Event {
    // A ZMQ_EVENT_ value.
    int kind;
    // For one that opens or closes a connection, its descriptor.
    int value;
  };

  Monitor(zmq::context_t& context, zmq::socket_t& socket, int kinds);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  zmq::pollitem_t poll_item() { return {events_.handle(), 0, ZMQ_POLLIN, 0}; }
  // Does not wait.
  std::optional<Event> next();

 private:
  zmq::socket_t& watched_;
  zmq::socket_t events_;
};

}  // namespace counterchain
