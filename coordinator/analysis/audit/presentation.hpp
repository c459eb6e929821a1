#pragma once

#include "coordinator/analysis/audit/audit.hpp"

namespace counterchain::audit {

struct Presentation {
  report::Page page;
  // For a terminal.
  std::string text;
  // Empty in a comparison.
  report::Table modes{};
};

// One audit, with the picture's ciphertext and a comparison of the modes.
Presentation present(const Audit& audit, const Picture& picture);
// Audits of several schemes under one seed, side by side.
Presentation compare(std::span<const Audit> audits);

// The content of audit.json.
std::string as_json(std::span<const Audit> audits);

// The checks with what each value means.
report::Table explained_table(std::string title, const std::vector<Check>& checks);

}  // namespace counterchain::audit
