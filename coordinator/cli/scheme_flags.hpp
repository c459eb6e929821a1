#pragma once

#include "common/program/options.hpp"
#include "coordinator/engine/engine.hpp"

namespace counterchain {

OptionGroup scheme_options();
SchemeNames scheme_from(const Options& options);

// Those, with --allow-weak and --segment-size.
OptionGroup sealing_options();
Sealing sealing_from(const Options& options);

OptionGroup raw_options();
Raw raw_from(const Options& options);

// Refuses the flags that belong only to raw messages, or only to sealed files, as the case may be.
void check_format_flags(const Options& options);

}  // namespace counterchain
