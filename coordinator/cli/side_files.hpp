#pragma once

#include "common/program/options.hpp"
#include "coordinator/experiment/measure/trace.hpp"

namespace counterchain {

// The files that describe a run. Scripts reuse one name for them, so each may replace an earlier
// one of its kind, but a slip must not cost any other file. Both are null without their flag.

inline constexpr Option trace_option{"trace", "FILE",
                                     "write a timeline of every task, which Perfetto opens"};

std::unique_ptr<Output> open_stats(const Options& options, const std::vector<ProtectedFile>& kept);
std::unique_ptr<Trace> open_trace(const Options& options, const std::vector<ProtectedFile>& kept);

}  // namespace counterchain
