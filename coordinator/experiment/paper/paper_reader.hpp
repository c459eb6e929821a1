#pragma once

#include "coordinator/experiment/measure/json_field.hpp"
#include "coordinator/experiment/paper/paper.hpp"

namespace counterchain {

// Only a run needs this host to have the paper's kernels.
enum class PaperUse { to_run, to_report };

// Refuses whatever it would otherwise ignore, or could not run or judge.
Paper read_paper(const JsonField& root, PaperUse use);

}  // namespace counterchain
