#include "coordinator/pool/simulated_link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "common/base/bytes.hpp"
#include "common/base/error.hpp"
#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"

namespace counterchain {
namespace {

// A short last turn would have all connections finish together, which real ones do not.
double turn_of(double bytes_left) {
  return bytes_left < 2 * SimulatedLink::turn_bytes ? bytes_left : SimulatedLink::turn_bytes;
}

}  // namespace

double parse_link_rate(std::string_view text) {
  if (same_name(text, "none")) {
    return std::numeric_limits<double>::infinity();
  }
  constexpr std::pair<std::string_view, double> prefixes[] = {
      {"k", 1e3}, {"m", 1e6}, {"g", 1e9}, {"t", 1e12}};
  const auto [number, unit] = parse_quantity(text, "--link");
  if (text.find("Bps") != std::string_view::npos || text.find("BPS") != std::string_view::npos) {
    throw Error(Failure::usage, fmt::format("--link is in bits, not bytes: '{}'", printable(text)),
                "100 megabytes a second are 800mbit");
  }
  for (const auto& [prefix, scale] : prefixes) {
    for (const std::string_view bits : {"bit", "bit/s", "bps"}) {
      const double rate = static_cast<double>(number) * scale;
      if (unit == fmt::format("{}{}", prefix, bits) && rate >= 1e3 && rate <= 1e15) {
        return rate;
      }
    }
  }
  throw Error(Failure::usage,
              fmt::format("--link is not a speed of 1kbit or more: '{}'", printable(text)),
              "write it like 100mbit or 2.5gbit, or none for threads that share memory");
}

double bytes_on_the_wire(std::uint64_t size) {
  constexpr std::uint64_t segment = 1448;
  // TCP with timestamps 32, IPv4 20, Ethernet with its preamble and gap 38.
  constexpr std::uint64_t headers = 90;
  return static_cast<double>(size + headers * divide_rounding_up(size, segment));
}

void SimulatedLink::add(double time, std::size_t connection, double bytes, std::uint64_t message) {
  if (turns_.empty()) {
    turn_start_ = time;
  }
  if (queues_[connection].empty()) {
    turns_.push_back(connection);
  }
  queues_[connection].push_back({bytes, message});
}

double SimulatedLink::turn_end() const {
  if (turns_.empty()) {
    return std::numeric_limits<double>::infinity();
  }
  return turn_start_ + turn_of(queues_[turns_.front()].front().bytes) / bytes_per_second_;
}

std::optional<std::uint64_t> SimulatedLink::end_turn() {
  turn_start_ = turn_end();
  const std::size_t connection = turns_.front();
  turns_.pop_front();
  std::deque<Queued>& queue = queues_[connection];
  std::optional<std::uint64_t> crossed;
  queue.front().bytes -= turn_of(queue.front().bytes);
  if (queue.front().bytes <= 0) {
    crossed = queue.front().message;
    queue.pop_front();
  }
  if (!queue.empty()) {
    turns_.push_back(connection);
  }
  return crossed;
}

}  // namespace counterchain
