#pragma once

#include <ranges>

#include "coordinator/analysis/audit/check.hpp"
#include "coordinator/analysis/audit/picture.hpp"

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

}  // namespace counterchain::audit
