#pragma once

#include "common/task/task.hpp"

namespace counterchain {

// The data frame of a task with a pack. It holds no secret.
Buffer encode_pack(const Pack& pack);

// Null if it is malformed. The parts of a pack that is to be sealed must fill it.
std::shared_ptr<const Pack> decode_pack(ByteView frame, bool to_seal);

}  // namespace counterchain
