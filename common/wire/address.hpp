#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace counterchain {

inline constexpr std::uint16_t default_port = 7700;
inline constexpr std::size_t max_nodes = 1024;

struct Address {
  std::string host;
  std::uint16_t port = default_port;

  // HOST:PORT, with an IPv6 host in brackets.
  std::string text() const;
  // So that looking it up takes no time.
  bool is_numeric() const;
};

// HOST, HOST:PORT, an IPv6 address, or [IPV6]:PORT.
Address parse_address(std::string_view text, std::uint16_t usual_port = default_port);

// A comma-separated list, in which hosts take Slurm's ranges: node[01-04,07]:7700.
std::vector<std::string> expand_hosts(std::string_view text);
std::vector<Address> parse_addresses(std::string_view text);

// Looks the host up, preferring IPv4 so that both ends choose alike, and gives ZeroMQ's name for
// it. The host * is every address of both kinds.
std::string tcp_endpoint(const Address& address);

}  // namespace counterchain
