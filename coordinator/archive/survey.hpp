#pragma once

#include "coordinator/archive/choice.hpp"
#include "coordinator/io/output.hpp"

namespace counterchain {

struct SurveyRules {
  // As Index::ranges_of() gives them.
  std::vector<Range> members;
  bool force = false;
  // They are never replaced.
  std::vector<ProtectedFile> protected_files{};
  // The target has just been made, so nothing is in the way.
  bool is_empty = false;
  // Those that the run to go on from has kept. Any other is a unit, also if it is there by now.
  const std::set<std::string>* kept_before = nullptr;
  // That run has begun to name its files, which are then in nobody's way.
  bool names_were_given = false;
};

// Compares the target with the members, and gives each entry its role. Throws if something is in
// the way.
void survey(Choice& choice, const SurveyRules& rules);

}  // namespace counterchain
