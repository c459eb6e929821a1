#pragma once

#include "common/program/options.hpp"
#include "coordinator/experiment/measure/testbed.hpp"
#include "coordinator/report/directory.hpp"

namespace counterchain {

// What `sweep`, `reproduce` and `audit` share.

inline constexpr Option results_option{"output", "DIR", "where the results go (default: results)",
                                       'o'};
inline constexpr Option replace_results_option{"force", "", "replace the results that DIR holds"};
inline constexpr Option seed_option{"seed", "N", "of the data, keys and IVs (default: 1)"};
inline constexpr Option simulate_option{
    "simulate", "", "run on a virtual clock, with up to 1024 nodes on a simulated LAN"};

enum class Resumption { none, possible, asked };

// Refuses one that holds results, unless forced or resumed, and one where an input is among them.
report::Directory results_directory(const Options& options, std::string_view usual_path,
                                    const std::vector<std::string>& inputs,
                                    Resumption resumption = Resumption::none);
std::uint64_t seed_from(const Options& options);
unsigned repeats_from(const Options& options, unsigned otherwise);

double latency_named(std::string_view text);
std::string link_asked_for(std::string_view text);
double node_speed_named(std::string_view text);

// Starts or connects to the workers. Without any placement flag, it has that many threads.
std::unique_ptr<Testbed> testbed_from(const Options& options, unsigned usual_threads);

}  // namespace counterchain
