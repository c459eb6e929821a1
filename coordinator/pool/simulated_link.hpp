#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

namespace counterchain {

// Bits per second, from text such as "100mbit" or "2.5 Gbit/s". "none" is infinite.
double parse_link_rate(std::string_view text);

// What a message of that size takes on Ethernet, with the headers of its TCP segments.
double bytes_on_the_wire(std::uint64_t size);

// One direction of the coordinator's link. Connections with something to send share it equally, as
// TCP's do, and each sends its messages in order. Calls must come in the order of their times.
class SimulatedLink {
 public:
  SimulatedLink(double bytes_per_second, std::size_t connections)
      : bytes_per_second_(bytes_per_second), queues_(connections) {}

  void add(double time, std::size_t connection, double bytes, std::uint64_t message);

  // When the next message will have crossed, if no other is added. Infinite if there is none.
  double next_finish() const;
  // Moves on to that time, and returns the message.
  std::uint64_t finish();

 private:
  struct Queued {
    double bytes;
    std::uint64_t message;
  };

  double bytes_per_second_;
  double time_ = 0;
  // The bytes that a connection would have sent by now if it had never been idle.
  double share_ = 0;
  std::vector<std::deque<Queued>> queues_;
  // Each busy connection, by the share at which its first message ends.
  std::multimap<double, std::size_t> busy_;
};

}  // namespace counterchain
