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
  if (!busy_.empty() && time > time_) {
    share_ += (time - time_) * bytes_per_second_ / static_cast<double>(busy_.size());
  }
  time_ = time;
  if (queues_[connection].empty()) {
    busy_.emplace(share_ + bytes, connection);
  }
  queues_[connection].push_back({bytes, message});
}

double SimulatedLink::next_finish() const {
  if (busy_.empty()) {
    return std::numeric_limits<double>::infinity();
  }
  const double left = std::max(0.0, busy_.begin()->first - share_);
  return time_ + left * static_cast<double>(busy_.size()) / bytes_per_second_;
}

std::uint64_t SimulatedLink::finish() {
  time_ = next_finish();
  const auto [share, connection] = *busy_.begin();
  busy_.erase(busy_.begin());
  share_ = share;
  std::deque<Queued>& queue = queues_[connection];
  const std::uint64_t message = queue.front().message;
  queue.pop_front();
  if (!queue.empty()) {
    busy_.emplace(share_ + queue.front().bytes, connection);
  }
  return message;
}

}  // namespace counterchain
