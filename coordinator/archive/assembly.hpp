#pragma once

#include "coordinator/archive/choice.hpp"

namespace counterchain {

// What makes staged trees whole, besides their data. These come in this order.

void make_directories(Choice& choice);
// Deployed workers can then open what they know the name of, or no longer.
void admit_workers(Choice& choice, std::optional<gid_t> group);
void shut_workers_out(Choice& choice);
// Those that were written in parts get their metadata, and those without data are made. The
// damaged ones have nothing more to come.
void complete_files(Choice& choice, const std::set<std::string_view>& damaged);

}  // namespace counterchain
