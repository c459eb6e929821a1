#include "coordinator/pool/cluster_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/wire/address.hpp"

namespace counterchain {
namespace {

void add_workers(std::string_view hosts, const std::optional<PublicKey>& key,
                 std::vector<WorkerAddress>& workers) {
  for (const Address& address : parse_addresses(hosts)) {
    if (address.port == 0 || address.host == "*") {
      throw Error(Failure::usage, fmt::format("no worker can be reached at {}", address.text()));
    }
    if (std::ranges::count(workers, address.text(), &WorkerAddress::name) != 0) {
      throw Error(Failure::usage, fmt::format("{} is listed twice", address.text()));
    }
    if (workers.size() == max_nodes) {
      throw Error(Failure::usage,
                  fmt::format("more than {} workers are listed, which is the limit", max_nodes));
    }
    workers.push_back({.name = address.text(), .key = key});
  }
}

}  // namespace

std::vector<WorkerAddress> read_cluster_file(const std::string& path) {
  const Secret text = read_text_file(path);
  std::vector<WorkerAddress> workers;
  for (const auto& [number, line, with_comment] : content_lines(text)) {
    const std::string where = fmt::format("{} line {}", path, number);
    const std::size_t gap = line.find_last_of(" \t");
    if (gap == std::string_view::npos) {
      throw Error(Failure::usage, where + " is not `HOST:PORT PUBLIC_KEY`",
                  "after each address, put the line from that worker's .pub file");
    }
    const PublicKey key =
        public_key_from_text(KeyKind::node_public, trimmed(line.substr(gap)), where);
    try {
      add_workers(line.substr(0, gap), key, workers);
    } catch (const Error& error) {
      throw error.at(where);
    }
  }
  if (workers.empty()) {
    throw Error(Failure::usage, path + " lists no workers");
  }
  return workers;
}

std::vector<WorkerAddress> parse_worker_list(std::string_view text) {
  std::vector<WorkerAddress> workers;
  add_workers(text, std::nullopt, workers);
  return workers;
}

}  // namespace counterchain
