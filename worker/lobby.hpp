#pragma once

#include <deque>
#include <functional>
#include <set>

#include "common/wire/monitor.hpp"

namespace counterchain {

// The connections that have yet to deliver a message, which takes a key where keys are used.
// Anyone can open one, and have it hold a descriptor and a frame's memory, so only the newest stay.
class Lobby {
 public:
  static constexpr std::size_t capacity = 64;

  // `on_close` hears of every connection's end, by its descriptor.
  Lobby(zmq::context_t& context, zmq::socket_t& socket, std::function<void(int)> on_close);

  // Call update() when this is readable.
  zmq::pollitem_t poll_item() { return monitor_.poll_item(); }
  void update();

  // Returns false if the connection has closed.
  bool admit(int descriptor);

 private:
  Monitor monitor_;
  std::function<void(int)> on_close_;
  std::size_t room_;
  // The oldest first.
  std::deque<int> waiting_;
  std::set<int> closed_;
};

}  // namespace counterchain
