#pragma once

#include "coordinator/experiment/measure/runner.hpp"

namespace counterchain {

// All that must be the same for two parts of a sweep to count as one.
Json settings_of(const Series& series, const Record::Heading& heading, const Testbed& testbed);

// The rows so far. Throws a usage error that names what differs, unless they are of this series.
SavedResults resumable_results(const std::filesystem::path& directory, const Series& series,
                               const Json& settings);

}  // namespace counterchain
