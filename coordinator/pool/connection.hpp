#pragma once

#include <deque>

#include "common/wire/socket.hpp"
#include "coordinator/pool/cluster_file.hpp"
#include "coordinator/schedule/pool.hpp"

namespace counterchain {

// The link to one worker. ZeroMQ reconnects by itself and reports failures only to a monitor, so
// this turns the monitor's events into a node that is up, or down for a stated reason.
class Connection {
 public:
  // Keeps `node` current, and appends to `events`.
  Connection(zmq::context_t& context, const WorkerAddress& address, const Secret& node_key,
             std::size_t index, Node& node, std::deque<Event>& events);

  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Up, or down for a known reason.
  bool settled() const { return settled_; }
  const Welcome& welcome() const { return welcome_; }

  // What to poll, and what to do with the outcome.
  std::array<zmq::pollitem_t, 2> poll_items();
  void service(short monitor_events, short socket_events);

  void send(const Frames& frames);

 private:
  void on_monitor_event(int event);
  void on_message(const Received& received);
  void on_welcome(const Welcome& welcome);
  void go_down(const std::string& problem);

  std::size_t index_;
  Node& node_;
  std::deque<Event>& events_;
  bool secure_;
  zmq::socket_t socket_;
  zmq::socket_t monitor_;
  bool settled_ = false;
  bool owes_hello_ = false;
  // When the unanswered hello was sent, or zero.
  double hello_sent_at_ = 0;
  // What to add to a time on the worker's clock to get ours, within half a round trip.
  double clock_offset_ = 0;
  Welcome welcome_;
};

}  // namespace counterchain
