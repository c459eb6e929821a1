#pragma once

#include "coordinator/experiment/paper/weighing.hpp"

// The words for what a claim about speed is held to, and for what was found.
namespace counterchain {

// Such as "0.5 MB/s on 100mbit".
std::string describe(const Platform& platform, double host_rate);

// `phrase` names the metric and the hardware, and `count` is of the configurations.
std::string rule_of(const SpeedTest& test, const Bounds& bounds, std::string_view phrase,
                    std::size_t count);

// The figure, or the extremes if each configuration has its own.
std::string figures_in(const Weighing& weighing, const SpeedTest& test);
// Such as "simulated", or "measured, on a busy host".
std::string kind_in(const Weighing& weighing, const SpeedTest& test);
// Those, with the interval and whatever else decides the finding.
std::string observation(const Weighing& weighing, const SpeedTest& test, std::string_view phrase);

// The size from which the figure stays above that, of all that were timed.
std::string crossover_in(const Evidence& evidence, SpeedTest test, double above,
                         const Paper& paper);

}  // namespace counterchain
