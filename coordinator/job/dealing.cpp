#include "coordinator/job/dealing.hpp"

#include <algorithm>
#include <cmath>

namespace counterchain {
namespace {

double bytes_carried_in(double seconds, const Pool& pool) {
  constexpr double assumed_bytes_per_second = 100e6 / 8;
  return seconds * std::max(assumed_bytes_per_second, pool.traits().link_bytes_per_second);
}

// Below this, a task's own costs and its round trip outweigh what overlapping gains.
double least_streamed_size(const Pool& pool, std::size_t side_by_side) {
  constexpr double on_a_slow_link = 4 * kibibyte;
  // A coordinator keeps up with about this pace.
  constexpr double seconds_per_task = 0.2e-3;
  double round_trip = INFINITY;
  for (const Node& node : pool.nodes()) {
    round_trip = node.up ? std::min(round_trip, node.round_trip_seconds) : round_trip;
  }
  // Each has two or more tasks out, which must last a round trip. Beyond a LAN's round trip, they
  // must last several, or the pool would take very many to learn how fast the link is.
  constexpr double within_a_lan = 1e-3;
  const double for_a_round = std::max(round_trip / 2, 2 * (round_trip - within_a_lan));
  const double seconds =
      std::max(seconds_per_task, for_a_round / static_cast<double>(side_by_side));
  return std::max(on_a_slow_link, bytes_carried_in(seconds, pool));
}

// Connections with more than this to send got in each other's way in the lab.
double most_streamed_size(const Pool& pool) {
  constexpr double on_a_slow_link = 256 * kibibyte;
  return std::max(on_a_slow_link, bytes_carried_in(2e-3, pool));
}

}  // namespace

std::vector<std::size_t> thread_slots(const Pool& pool) {
  std::vector<std::size_t> slots;
  for (std::size_t round = 0, before = 1; before != slots.size() || round == 0; ++round) {
    before = slots.size();
    for (std::size_t node = 0; node < pool.nodes().size(); ++node) {
      if (pool.nodes()[node].up && pool.nodes()[node].threads > round) {
        slots.push_back(node);
      }
    }
  }
  return slots.empty() ? std::vector<std::size_t>{0} : slots;
}

std::uint64_t task_size_for(const Pool& pool, std::uint64_t message_size, std::size_t side_by_side,
                            double queued_seconds) {
  if (!pool.traits().has_network) {
    return usual_task_size;
  }
  const auto each_of = [&](double bytes) { return bytes / static_cast<double>(side_by_side); };
  const double share = each_of(static_cast<double>(message_size));
  // The link runs one way only during the first round and the last, so those must be short. But
  // every task costs its node some CPU. Where tasks queue, the link has time for larger ones.
  const double for_the_link = share / 64;
  const double for_the_nodes = std::max<double>(share / 16, 16 * kibibyte);
  const double wanted =
      std::clamp(each_of(bytes_carried_in(queued_seconds / 2, pool)), for_the_link, for_the_nodes);
  const double size =
      std::max(least_streamed_size(pool, side_by_side), std::min(most_streamed_size(pool), wanted));
  return static_cast<std::uint64_t>(std::min<double>(size, usual_task_size));
}

}  // namespace counterchain
