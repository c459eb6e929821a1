#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "common/wire/announcement.hpp"

namespace counterchain {

struct WorkerAddress {
  std::string name;
  // As ZeroMQ names it. Empty for a TCP worker, whose name is looked up on connecting.
  std::string endpoint{};
  // Without one, the traffic is in the clear.
  std::optional<PublicKey> key{};
  // Of a worker that is being started: its address and key, or an Error with why there are none.
  std::shared_future<Announcement> to_come{};
};

// One worker, or range of workers, a line: HOST:PORT PUBLIC_KEY.
std::vector<WorkerAddress> read_cluster_file(const std::string& path);

// The value of --workers.
std::vector<WorkerAddress> parse_worker_list(std::string_view text);

}  // namespace counterchain
