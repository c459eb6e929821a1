#include "coordinator/research/audit/statistics.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace counterchain {
namespace {

namespace policies = boost::math::policies;

// Far out in a tail an intermediate gamma function overflows, and the result is still right.
using Policy = policies::policy<policies::overflow_error<policies::ignore_error>>;

}  // namespace

double normal_p(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

double student_bound(double p, double degrees_of_freedom) {
  const double x = boost::math::ibeta_inv(degrees_of_freedom / 2, 0.5, p, Policy());
  return std::sqrt(degrees_of_freedom * (1 - x) / x);
}

double chi_square_p(double statistic, double degrees_of_freedom) {
  if (std::isinf(statistic)) {
    return 0;
  }
  return statistic <= 0 ? 1 : boost::math::gamma_q(degrees_of_freedom / 2, statistic / 2, Policy());
}

double two_sided_chi_square_p(double statistic, double degrees_of_freedom) {
  const double upper = chi_square_p(statistic, degrees_of_freedom);
  return 2 * std::min(upper, 1 - upper);
}

double binomial_p(std::uint64_t successes, std::uint64_t trials, double chance) {
  return successes == 0
             ? 1
             : boost::math::ibeta(static_cast<double>(successes),
                                  static_cast<double>(trials - successes + 1), chance, Policy());
}

double two_sided_binomial_p(std::uint64_t successes, std::uint64_t trials, double chance) {
  return smallest_of_p(std::min(binomial_p(successes, trials, chance),
                                binomial_p(trials - successes, trials, 1 - chance)),
                       2);
}

double smallest_of_p(double smallest, std::size_t count) {
  return std::min(1.0, smallest * static_cast<double>(count));
}

double normal_bound(double p) { return std::numbers::sqrt2 * boost::math::erfc_inv(p, Policy()); }

double chi_square(std::span<const std::uint64_t> counts, std::span<const double> shares) {
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  double statistic = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected =
        shares.empty() ? total / static_cast<double>(counts.size()) : total * shares[i];
    const double excess = static_cast<double>(counts[i]) - expected;
    statistic += excess * excess / expected;
  }
  return statistic;
}

std::string_view name_of(Grade grade) {
  constexpr std::array<std::string_view, 3> names{"pass", "fail", "not applicable"};
  return names.at(static_cast<std::size_t>(grade));
}

Grade grade_of(std::optional<double> p_value, double level) {
  return p_value ? pass_if(*p_value >= level) : Grade::not_applicable;
}

std::vector<std::uint64_t> Histogram::grouped(std::size_t most) const {
  const std::size_t width = divide_rounding_up(size(), most);
  std::vector<std::uint64_t> groups(divide_rounding_up(size(), width));
  for (std::size_t value = 0; value < size(); ++value) {
    groups[value / width] += counts_[value];
  }
  return groups;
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

// With more values than a byte has, it is the repeats among that many samples that count.
std::uint64_t Histogram::least_total() const {
  return least_expected_count * std::min<std::size_t>(size(), 256);
}

std::optional<double> Histogram::p_value() const {
  if (total_ < least_total()) {
    return std::nullopt;
  }
  const auto k = static_cast<double>(size());
  const auto n = static_cast<double>(total_);
  // Few values may well come equally often, which is no more extreme than one step from that.
  const double statistic = std::max(chi_square(), k / n);
  if (total_ >= least_expected_count * size()) {
    return two_sided_chi_square_p(statistic, k - 1);
  }
  // Sparse counts skew the statistic, so this is the chi-square that has its first three moments.
  const double variance = 2 * (k - 1) * (n - 1) / n;
  const double scale = (k + 2 * n - 6) / (2 * n);
  const double degrees = variance / (2 * scale * scale);
  return two_sided_chi_square_p(degrees + (statistic - (k - 1)) / scale, degrees);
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
