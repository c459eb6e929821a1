#pragma once

#include "coordinator/analysis/audit/audit.hpp"

// Audits of several schemes under one seed, side by side.
namespace counterchain::audit {

// For a terminal.
std::string comparison_text(std::span<const Audit> audits);
report::Page comparison_page(std::span<const Audit> audits);

}  // namespace counterchain::audit
