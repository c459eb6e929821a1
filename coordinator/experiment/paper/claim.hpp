#pragma once

#include <string>
#include <vector>

#include "coordinator/report/page.hpp"

namespace counterchain {

enum class Verdict { holds, does_not_hold, not_testable };

std::string_view name_of(Verdict verdict);
inline Verdict holds_if(bool condition) {
  return condition ? Verdict::holds : Verdict::does_not_hold;
}

// Something that a paper says, and what this run makes of it.
struct Claim {
  // A sentence, without its full stop.
  std::string claim;
  // The paper's figure or words, and ours.
  std::string reported;
  std::string observed;
  // How the verdict follows from what was observed.
  std::string rule;
  // "measured", "simulated", or "argument" if reasoning settles it.
  std::string timing = "measured";
  Verdict verdict = Verdict::not_testable;
  // What a reader needs in order to weigh the verdict. Whole sentences.
  std::string note{};
  // The verdict rests on workers that behaved as slower machines.
  bool emulated = false;
};

// What `reproduce` says of one paper. Whatever is added here reaches the terminal, claims.json,
// and the report's findings and sections.
struct PaperReport {
  // As the command line names it.
  std::string paper;
  std::vector<Claim> claims{};
  std::vector<report::Section> sections{};
};

// The content of claims.json.
std::string claims_json(const std::vector<PaperReport>& reports);

}  // namespace counterchain
