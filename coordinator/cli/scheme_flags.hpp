#pragma once

#include "common/program/options.hpp"
#include "coordinator/job/raw_job.hpp"

namespace counterchain {

OptionGroup scheme_options();
Scheme scheme_from(const Options& options);

OptionGroup raw_options();
// With a random counter for `cc` unless an IV is given.
RawMessage raw_message_from(const Options& options, Direction direction);

// Refuses the flags that belong only to raw messages, or only to sealed files, as the case may be.
void check_format_flags(const Options& options);

}  // namespace counterchain
