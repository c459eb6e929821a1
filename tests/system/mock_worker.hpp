#pragma once

#include <functional>
#include <thread>

#include "common/task/chain_ends.hpp"
#include "common/wire/socket.hpp"
#include "worker/shared_storage.hpp"

namespace counterchain::test {

// Speaks the protocol on loopback, and lets a test spoil what it answers.
class MockWorker {
 public:
  explicit MockWorker(std::function<Frames(Reply)> spoil,
                      const Welcome& welcome = describe_this_node(1, false),
                      const std::string& share = {})
      : socket_(make_socket(context_, zmq::socket_type::router, "tcp://")) {
    socket_.bind("tcp://127.0.0.1:*");
    address = socket_.get(zmq::sockopt::last_endpoint).substr(6);
    thread_ =
        std::jthread([this, spoil = std::move(spoil), welcome, share](const std::stop_token& stop) {
          std::vector<zmq::pollitem_t> items{{socket_.handle(), 0, ZMQ_POLLIN, 0}};
          ChainEnds ends;
          while (!stop.stop_requested()) {
            poll_sockets(items, 0.02);
            if (const auto received = receive_frames(socket_)) {
              auto request = decode_request(*received->frames);
              if (std::holds_alternative<JobEnd>(request)) {
                continue;
              }
              auto* task = std::get_if<TaskRequest>(&request);
              std::optional<SharedStorage> storage;
              if (auto* segment = task ? std::get_if<Segment>(&task->task.work) : nullptr;
                  segment && segment->shared) {
                segment->payload.storage = &storage.emplace(share, *segment->shared);
              }
              send_frames(socket_,
                          task ? spoil(ends.answer(task->ticket, task->task)) : encode(welcome),
                          received->route);
            }
          }
        });
  }

  std::string address;

 private:
  zmq::context_t context_;
  zmq::socket_t socket_;
  std::jthread thread_;
};

}  // namespace counterchain::test
