#include "coordinator/analysis/audit/audit.hpp"

#include "coordinator/analysis/audit/diffusion_checks.hpp"
#include "coordinator/analysis/audit/mode_checks.hpp"
#include "coordinator/analysis/audit/pattern_checks.hpp"
#include "coordinator/analysis/audit/picture_checks.hpp"
#include "coordinator/analysis/audit/relation_checks.hpp"

namespace counterchain::audit {
namespace {

std::vector<Check> joined(std::initializer_list<std::vector<Check>> lists) {
  std::vector<Check> checks;
  for (const std::vector<Check>& list : lists) {
    checks.insert(checks.end(), list.begin(), list.end());
  }
  return checks;
}

}  // namespace

std::vector<Check> statistics_checks(const Subject& subject, const Picture& picture) {
  return joined({picture_checks(subject, picture),
                 {plaintext_correlation(subject, picture), linear(subject), differential(subject)},
                 one_pixel_checks(subject, picture)});
}

Audit run_audit(const Subject& subject, const Picture& picture, std::size_t sequences,
                const std::function<void(std::string_view)>& starting) {
  std::vector<Group> groups;
  const auto add = [&](const std::string& title, const char* introduction, const auto& measure) {
    starting(title);
    groups.push_back({title, introduction, measure()});
  };
  add("Structure",
      "These look at the block function, the key and the mode, and find faults that random-looking "
      "ciphertext can hide.",
      [&] {
        return joined({{avalanche(subject), key_sensitivity(subject), repeated_blocks(subject),
                        block_key_period(subject)},
                       mode_checks(subject)});
      });
  add("Statistics of a picture of " + picture.description(),
      "The customary tests of image encryption. A failure is a real fault, but weak schemes often "
      "pass them all.",
      [&] { return statistics_checks(subject, picture); });
  add("One key and IV",
      "NPCR and UACI as papers on image encryption define them. They ask that one pixel change the "
      "whole ciphertext, so only a mode that chains all its blocks gets a verdict. The others are "
      "sound without that, while no IV is reused.",
      [&] { return same_iv_checks(subject, picture); });
  add("NIST SP 800-22",
      "Each sequence is the ciphertext of zeros under a key of its own. Each verdict weighs all of "
      "a test's p-values, not only the share that pass.",
      [&] { return nist_checks(subject, sequences); });
  return {subject, std::move(groups)};
}

}  // namespace counterchain::audit
