#pragma once

#include <deque>
#include <future>

#include "common/wire/address.hpp"
#include "common/wire/monitor.hpp"
#include "common/wire/socket.hpp"
#include "coordinator/pool/cluster_file.hpp"
#include "coordinator/schedule/pool.hpp"

namespace counterchain {

// The link to one worker, as a node that is up, or down for a stated reason.
//
// ZeroMQ reconnects by itself only to the same address, never after a protocol error or a refused
// key, and not while TCP backs off. So whenever there is no live connection, this dials anew.
class Connection {
 public:
  // Keeps `node` current, and appends to `events`.
  Connection(zmq::context_t& context, const WorkerAddress& address, Secret node_key,
             std::size_t index, Node& node, std::deque<Event>& events);

  // Up, or down for a known reason.
  bool settled() const { return settled_; }

  // What to poll, until when at most, and what to do with the outcome.
  std::array<zmq::pollitem_t, 2> poll_items();
  double due_at() const { return due_at_; }
  void service(short monitor_events, short socket_events);

  void send(const Frames& frames);

 private:
  struct Link {
    Link(zmq::context_t& context, const std::string& endpoint);

    zmq::socket_t socket;
    Monitor monitor;
  };

  void keep_up();
  void await_address();
  std::string unreachable() const;
  void look_again_soon();
  void start_lookup();
  void finish_lookup();
  void dial();
  void on_monitor_event(const Monitor::Event& event);
  std::string handshake_problem() const;
  void on_message(const Received& received);
  void on_welcome(const Welcome& welcome);
  // Dials again after the pause, unless ZeroMQ has reconnected by then.
  void go_down(const std::string& problem, double pause);

  zmq::context_t& context_;
  WorkerAddress address_;
  Secret node_key_;
  std::size_t index_;
  Node& node_;
  std::deque<Event>& events_;
  // The last that its name led to.
  std::string endpoint_;
  std::future<std::string> lookup_;
  std::optional<Link> link_;
  // Of the live connection, which ZeroMQ owns, or -1.
  int descriptor_ = -1;
  double connected_at_ = 0;
  bool shook_hands_ = false;
  bool settled_ = false;
  bool owes_hello_ = false;
  double due_at_ = 0;
  // When the unanswered hello was sent, or zero.
  double hello_sent_at_ = 0;
  // What to add to a time on the worker's clock to get ours, within half a round trip.
  double clock_offset_ = 0;
};

}  // namespace counterchain
