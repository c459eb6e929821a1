#pragma once

#include "coordinator/analysis/audit/audit.hpp"

namespace counterchain::audit {

// Every report says this, and a test measures it.
inline constexpr std::string_view caveat =
    "Passing proves nothing: in ctr, Speck passes every check with 10 of its 32 rounds.";

// The content of audit.json.
std::string as_json(std::span<const Audit> audits);
// For a terminal.
std::string as_text(const Audit& audit);
report::Page as_page(const Audit& audit);

std::size_t count_graded(const Audit& audit, Grade grade);

// The checks with what each value means.
report::Table explained_table(std::string title, const std::vector<Check>& checks);

}  // namespace counterchain::audit
