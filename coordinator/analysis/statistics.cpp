#include "coordinator/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "coordinator/analysis/significance.hpp"

namespace counterchain {

void Histogram::add(ByteView bytes) {
  for (const std::uint8_t byte : bytes) {
    ++counts_[byte];
  }
  total_ += bytes.size();
}

double Histogram::entropy() const {
  double bits = 0;
  for (const std::uint64_t count : counts_) {
    if (count != 0) {
      const double share = static_cast<double>(count) / static_cast<double>(total_);
      bits -= share * std::log2(share);
    }
  }
  return bits;
}

double Histogram::chi_square() const { return total_ == 0 ? 0 : counterchain::chi_square(counts_); }

std::optional<double> Histogram::p_value() const {
  if (total_ < least_expected_count * size) {
    return std::nullopt;
  }
  return two_sided_chi_square_p(chi_square(), size - 1);
}

void Correlation::add(ByteView xs, ByteView ys) {
  // Bytes may alias the members, which would then be stored at every step.
  Correlation sums = *this;
  const std::size_t count = std::min(xs.size(), ys.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t x = xs[i];
    const std::uint64_t y = ys[i];
    sums.x_ += x;
    sums.y_ += y;
    sums.xx_ += x * x;
    sums.yy_ += y * y;
    sums.xy_ += x * y;
  }
  sums.pairs_ += count;
  *this = sums;
}

std::optional<double> Correlation::coefficient() const {
  const auto covariance = [&](std::uint64_t products, std::uint64_t a, std::uint64_t b) {
    return static_cast<long double>(pairs_) * products - static_cast<long double>(a) * b;
  };
  const long double variances = covariance(xx_, x_, x_) * covariance(yy_, y_, y_);
  if (variances <= 0) {
    return std::nullopt;
  }
  return static_cast<double>(covariance(xy_, x_, y_) / std::sqrt(variances));
}

}  // namespace counterchain
