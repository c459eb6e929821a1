#pragma once

#include "coordinator/cli/call_flags.hpp"
#include "coordinator/experiment/measure/trace.hpp"

namespace counterchain {

// The files that describe a run. Scripts reuse one name for them, so each may replace an earlier
// one of its kind, but a slip must not cost any other file. Both are null without their flag.

inline const Option trace_option = option_named("trace");

std::unique_ptr<Output> open_stats(const Options& options, const std::vector<ProtectedFile>& kept);
std::unique_ptr<Trace> open_trace(const Options& options, const std::vector<ProtectedFile>& kept);

}  // namespace counterchain
