#include "common/wire/pack_message.hpp"

#include <tuple>

#include "proto/wire.pb.h"

namespace counterchain {

Buffer encode_pack(const Pack& pack) {
  proto::Pack out;
  out.set_file(pack.file);
  out.mutable_header()->assign(text_of(pack.header));
  out.set_size(pack.size);
  out.set_tree(pack.tree);
  for (const Part& part : pack.parts) {
    proto::Pack::Part& added = *out.add_parts();
    added.set_path(part.path);
    added.set_offset(part.offset);
    added.set_length(part.length);
    added.set_pack_offset(part.pack_offset);
    added.set_size(part.stamp.size);
    added.set_modified_nanoseconds(part.stamp.modified_nanoseconds);
  }
  Buffer frame(out.ByteSizeLong());
  std::ignore = out.SerializeWithCachedSizesToArray(frame.bytes().data());
  return frame;
}

std::shared_ptr<const Pack> decode_pack(ByteView frame, bool to_seal) {
  // Parsing multiplies the size of a crafted message, so bound it first.
  constexpr std::size_t max_frame_size = 16 * mebibyte;
  proto::Pack in;
  if (frame.size() > max_frame_size ||
      !in.ParseFromArray(frame.data(), static_cast<int>(frame.size())) || in.parts().empty() ||
      in.size() > max_task_size) {
    return nullptr;
  }
  Pack pack{in.file(), copy_of(bytes_of(in.header())), in.size(), in.tree()};
  std::uint64_t end = 0;
  for (const proto::Pack::Part& part : in.parts()) {
    if (part.pack_offset() < end || (to_seal && part.pack_offset() != end) ||
        part.pack_offset() >= pack.size || part.length() == 0 ||
        part.length() > pack.size - part.pack_offset() || part.offset() >> 63 != 0) {
      return nullptr;
    }
    pack.parts.push_back({part.path(),
                          part.offset(),
                          part.length(),
                          part.pack_offset(),
                          {part.size(), part.modified_nanoseconds()}});
    end = pack.parts.back().pack_end();
  }
  return to_seal && end != pack.size ? nullptr : std::make_shared<Pack>(std::move(pack));
}

}  // namespace counterchain
