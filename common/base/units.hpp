#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace counterchain {

// Each parser calls the text `what` in its usage error.

std::uint64_t parse_count(std::string_view text, std::string_view what, std::uint64_t least,
                          std::uint64_t most);

// Throws for a number like 1.500, whose point marks the thousands in much of the world.
void require_plain_point(std::string_view text, std::string_view what);

// kB, MB, GB and TB are powers of 1000; KiB, MiB, GiB, TiB and a bare K, M, G or T, of 1024.
std::uint64_t parse_size(std::string_view text, std::string_view what);

// Seconds, unless it ends in us, ms or min.
double parse_seconds(std::string_view text, std::string_view what);
// The same, for a time that a run has recorded, and so took with a decimal point.
double parse_recorded_seconds(std::string_view text, std::string_view what);

// A number with no unit, such as 0.01 or 1e-2.
double parse_factor(std::string_view text, std::string_view what, double least, double most);

// A plain decimal number, and the lower-case unit after it.
struct Quantity {
  long double number;
  std::string unit;
};
Quantity parse_quantity(std::string_view text, std::string_view what);

// Such as "1.5 MiB".
std::string format_size(std::uint64_t bytes);
// Such as "1 file" or "3 files".
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace counterchain
