#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace counterchain {

// Each function named `..._p` gives the chance that ideal random data would be at least as extreme.

// Two-sided.
double normal_p(double z);
double chi_square_p(double statistic, double degrees_of_freedom);
// Also small when the fit is too good.
double two_sided_chi_square_p(double statistic, double degrees_of_freedom);
// Of at least that many successes.
double binomial_p(std::uint64_t successes, std::uint64_t trials, double chance);
double two_sided_binomial_p(std::uint64_t successes, std::uint64_t trials, double chance);
// For the smallest of several p-values: Bonferroni's bound, which needs no independence.
double smallest_of_p(double smallest, std::size_t count);

// The z whose normal_p() is `p`.
double normal_bound(double p);
// The same for Student's t.
double student_bound(double p, double degrees_of_freedom);

// Pearson's statistic. Without `shares`, all classes are equally likely.
double chi_square(std::span<const std::uint64_t> counts, std::span<const double> shares = {});

enum class Grade { pass, fail, not_applicable };

std::string_view name_of(Grade grade);
inline Grade pass_if(bool condition) { return condition ? Grade::pass : Grade::fail; }
Grade grade_of(std::optional<double> p_value, double level);

}  // namespace counterchain
