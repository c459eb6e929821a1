#include "coordinator/analysis/significance.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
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

}  // namespace counterchain
