#pragma once

#include "coordinator/archive/archive.hpp"

namespace counterchain {

// One file of an archive, which any thread may read at any offset. Damage is thrown.
std::unique_ptr<Input> open_member(const OpenArchive& archive, std::string_view member);

}  // namespace counterchain
