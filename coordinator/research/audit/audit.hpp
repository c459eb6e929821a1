#pragma once

#include <ranges>

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/report/directory.hpp"

namespace counterchain::audit {

// Enough for NIST's test of uniformity.
inline constexpr std::size_t usual_sequences = 64;

struct Group {
  std::string title;
  std::string introduction;
  std::vector<Check> checks;
};

struct Audit {
  Subject subject;
  std::vector<Group> groups;

  const Check& avalanche() const { return groups.front().checks.front(); }
  auto checks() const { return groups | std::views::transform(&Group::checks) | std::views::join; }
};

// `starting` is told each group's title.
Audit run_audit(const Subject& subject, const Picture& picture, std::size_t sequences,
                const std::function<void(std::string_view)>& starting);

// The papers' statistics of a picture and of related messages.
std::vector<Check> statistics_checks(const Subject& subject, const Picture& picture);

// Prints the results and fills the directory. One audit comes with the picture's ciphertext and a
// comparison of the modes. Several, which share a seed, stand side by side.
void publish(std::span<const Audit> audits, const Picture& picture,
             const report::Directory& directory);

// The checks with what each value means.
report::Table explained_table(std::string title, const std::vector<Check>& checks);

// The checks that a paper's claims can name.

struct SecuritySettings {
  bool quick = false;
  std::uint64_t seed = 1;
  // Zero for 4, or for 1 in a quick run.
  std::size_t practrand_keys = 0;
};

// Those of `audit`, and `nist` for all of that suite, `practrand` and `logistic-paper-range`.
std::vector<std::string_view> check_names();

// That check, and those that are made along with it. Their figures are pictures and plots.
std::vector<Check> checks_with(std::string_view name, const Subject& subject,
                               const SecuritySettings& settings);

}  // namespace counterchain::audit
