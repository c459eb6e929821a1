#pragma once

#include "coordinator/analysis/audit/audit.hpp"

namespace counterchain::audit {

// The content of audit.json.
std::string as_json(const Audit& audit);
// For a terminal.
std::string as_text(const Audit& audit);
report::Page as_page(const Audit& audit);

// The checks with what each value means.
report::Table explained_table(std::string title, const std::vector<Check>& checks);

}  // namespace counterchain::audit
