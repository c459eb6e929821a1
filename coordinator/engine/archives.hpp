#pragma once

#include "coordinator/archive/archive_key.hpp"
#include "coordinator/engine/run.hpp"

namespace counterchain {

// The engine's calls that take a sealed file or an archive come here for the second.

Report verify_archive(Run& run, const std::filesystem::path& archive, const Keys& keys);
Report rekey_archive(Run& run, const std::filesystem::path& archive, const Keys& from,
                     const Keys& to);

Access access_with(const Keys& keys, KeyLoader& loader, KeyUse use = KeyUse::opening);

}  // namespace counterchain
