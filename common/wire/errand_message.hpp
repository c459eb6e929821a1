#pragma once

#include "common/task/result.hpp"

namespace counterchain {

namespace proto {
class Metadata;
}

// The parts of messages that concern files' paths and metadata.

void put_metadata(const Metadata& metadata, proto::Metadata& out);
Metadata metadata_from(const proto::Metadata& in);

Buffer frame_of(const Errands& errands);
// Nothing if it is malformed.
std::optional<Errands> errands_from(ByteView frame);

// With its cells and its view.
bool has_sightings(const Result& result);
Buffer frame_of_sightings(const Result& result);
// False if it is malformed.
bool take_sightings(ByteView frame, Result& result);

}  // namespace counterchain
