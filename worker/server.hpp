#pragma once

#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/base/file.hpp"
#include "common/task/chain_ends.hpp"
#include "common/task/queue.hpp"
#include "common/wire/socket.hpp"
#include "worker/gatekeeper.hpp"
#include "worker/job_log.hpp"
#include "worker/lobby.hpp"
#include "worker/storage_waits.hpp"
#include "worker/tether.hpp"

namespace counterchain {

struct ServerSettings {
  // As ZeroMQ names it.
  std::string endpoint;
  unsigned threads = 1;
  // Without a key, anyone may connect.
  std::optional<Secret> node_key;
  std::string allow_list_path;
  std::string share;
  // Under 1 to emulate a slower machine.
  double speed = 1;
  // In place of an allow-list.
  std::optional<PublicKey> only_coordinator{};
  // Otherwise its coordinator has started it.
  bool serves_others = true;
};

// Accepts tasks from any number of coordinators, executes them and replies.
class Server {
 public:
  explicit Server(const ServerSettings& settings);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { close_queues(); }

  // With the port that was picked.
  std::string endpoint() const;

  // Serves until `descriptor` is readable, or returns false once the tether has ended.
  bool serve_until(int descriptor, Tether* tether = nullptr);
  void reload_allow_list();

 private:
  // Tasks that run one at a time: a coordinator's route, and a chain, or none for all of its tasks.
  using Line = std::pair<std::string, std::optional<unsigned>>;

  struct Accepted {
    std::string route;
    TaskRequest request;
    double arrived;
    std::shared_ptr<ChainEnds> ends;
  };
  struct Finished {
    std::string route;
    Reply reply;
    // Of the task that this ends, if it does.
    std::optional<Demands> ended{};
    std::optional<Line> line{};
  };
  struct LatestJob {
    int connection = -1;
    std::uint64_t id = 0;
    std::shared_ptr<ChainEnds> ends;
  };

  static std::optional<Line> line_of(const Accepted& accepted);

  void accept();
  std::shared_ptr<ChainEnds> ends_for(const Received& received, const Ticket& ticket);
  void forget(int connection);
  void enqueue(Accepted accepted);
  void start_next_in(const Line& line);
  void close_queues();
  void compute(Queue<Accepted>& queue, const std::stop_token& stop);
  NodeRoot root_for(const Accepted& accepted, const std::stop_token& stop);
  void hand_over(Finished finished);
  void send_finished();
  void send(const std::string& route, const Reply& reply);

  std::string share_;
  bool serves_others_;
  std::shared_ptr<Crew> crew_;
  Welcome welcome_;
  zmq::context_t context_;
  std::optional<Gatekeeper> gatekeeper_;
  zmq::socket_t socket_;
  JobLog jobs_;
  StorageWaits storage_waits_;
  Lobby lobby_;
  // Of the tasks accepted and not yet answered.
  std::uint64_t bytes_held_ = 0;
  // For each line with a task running, those that wait for it.
  std::map<Line, std::deque<Accepted>> in_turn_;
  // By route. A job's states are wiped once it is not here, and none of its tasks is left.
  std::map<std::string, LatestJob> latest_jobs_;
  Queue<Accepted> waiting_;
  // For one more thread.
  Queue<Accepted> reserve_;
  std::atomic<bool> reserve_is_busy_ = false;
  Queue<Finished> finished_;
  File wake_;
  std::vector<std::jthread> threads_;
};

}  // namespace counterchain
