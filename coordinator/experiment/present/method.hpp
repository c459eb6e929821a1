#pragma once

#include "coordinator/experiment/measure/rows_reading.hpp"
#include "coordinator/report/directory.hpp"

namespace counterchain {

// How the figures were made, and where. `summary` is the content of results.json.
report::Section method_section(const Json& summary);

// What a reader must know before trusting these times.
std::vector<std::string> warnings_about(const std::vector<Outcome>& outcomes);

// A sentence with a space before it if the run was interrupted, and otherwise nothing.
std::string_view note_if_unfinished(const Json& summary);

// Writes the report, and says where it is.
void publish(const report::Page& page, const report::Directory& directory);

}  // namespace counterchain
