#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

namespace counterchain {

// Bits per second, from text such as "100mbit" or "2.5 Gbit/s". "none" is infinite.
double parse_link_rate(std::string_view text);

// What a message of that size takes on Ethernet, with the headers of its TCP segments.
double bytes_on_the_wire(std::uint64_t size);

// One direction of the coordinator's link. Connections with something to send take turns, as TCP's
// were seen to, and each sends its messages in order. Calls must come in the order of their times.
class SimulatedLink {
 public:
  // A turn is this many bytes of one message, or all that is left of it if that is under two turns.
  static constexpr double turn_bytes = 256 * 1024;

  SimulatedLink(double bytes_per_second, std::size_t connections)
      : bytes_per_second_(bytes_per_second), queues_(connections) {}

  void add(double time, std::size_t connection, double bytes, std::uint64_t message);

  // When the present turn ends. Infinite if the link is idle.
  double turn_end() const;
  // Moves on to that time, and returns the message that has then crossed, if one has.
  std::optional<std::uint64_t> end_turn();

 private:
  struct Queued {
    double bytes;
    std::uint64_t message;
  };

  double bytes_per_second_;
  double turn_start_ = 0;
  std::vector<std::deque<Queued>> queues_;
  // The connections with something to send. The first is sending.
  std::deque<std::size_t> turns_;
};

}  // namespace counterchain
