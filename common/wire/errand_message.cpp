#include "common/wire/errand_message.hpp"

#include <algorithm>
#include <climits>
#include "common/base/text.hpp"
#include "common/wire/task_message.hpp"
#include "proto/wire.pb.h"

namespace counterchain {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

void put_pairs(const Pairs& pairs, google::protobuf::RepeatedPtrField<proto::Pair>& out) {
  for (const auto& [first, second] : pairs) {
    proto::Pair& added = *out.Add();
    added.set_first(first);
    added.set_second(second);
  }
}

Pairs pairs_from(const google::protobuf::RepeatedPtrField<proto::Pair>& in) {
  Pairs pairs;
  for (const proto::Pair& pair : in) {
    pairs.emplace_back(pair.first(), pair.second());
  }
  return pairs;
}

timespec time_from(std::int64_t seconds, std::int64_t nanoseconds) {
  return {seconds, std::clamp<std::int64_t>(nanoseconds, 0, 999'999'999)};
}

void put_sighting(const Sighting& found, proto::Sightings::Sighting& out) {
  const struct stat& status = found.status;
  out.set_number(found.number);
  out.set_facts(found.facts);
  put_metadata(
      {status.st_mode, status.st_uid, status.st_gid, static_cast<std::uint64_t>(status.st_size),
       status.st_mtim, found.attributes.readable},
      *out.mutable_status());
  out.set_changed_seconds(status.st_ctim.tv_sec);
  out.set_changed_nanoseconds(status.st_ctim.tv_nsec);
  out.set_inode(status.st_ino);
  out.set_links(status.st_nlink);
  out.set_blocks(status.st_blocks);
  out.set_content(found.content);
  out.set_handle(found.handle);
  out.set_attributes_problem(found.attributes.problem);
  put_pairs(found.shortfalls, *out.mutable_shortfalls());
  if (found.problem) {
    out.mutable_problem()->set_cause(found.problem->what());
    out.mutable_problem()->set_code(static_cast<std::uint32_t>(found.problem->code()));
  }
}

Sighting sighting_from(const proto::Sightings::Sighting& in) {
  Metadata metadata = metadata_from(in.status());
  Sighting found{
      .number = in.number(),
      .facts = static_cast<std::uint8_t>(in.facts()),
      .content = in.content(),
      .handle = in.handle(),
      .attributes = {std::move(metadata.attributes), static_cast<int>(in.attributes_problem())}};
  struct stat& status = found.status;
  status.st_mode = metadata.mode;
  status.st_uid = metadata.owner;
  status.st_gid = metadata.group;
  status.st_size = static_cast<off_t>(metadata.size);
  status.st_mtim = metadata.modified;
  status.st_ctim = time_from(in.changed_seconds(), in.changed_nanoseconds());
  status.st_ino = in.inode();
  status.st_nlink = static_cast<nlink_t>(in.links());
  status.st_blocks = static_cast<blkcnt_t>(in.blocks() % (std::uint64_t{1} << 54));
  for (const proto::Pair& shortfall : in.shortfalls()) {
    found.shortfalls.emplace_back(printable(shortfall.first()), printable(shortfall.second()));
  }
  if (in.has_problem()) {
    found.problem = std::make_shared<Error>(Failure::io, printable(in.problem().cause()), Phrase(),
                                            static_cast<ErrorCode>(in.problem().code()));
  }
  return found;
}

}  // namespace

void put_metadata(const Metadata& metadata, proto::Metadata& out) {
  out.set_mode(metadata.mode);
  out.set_owner(metadata.owner);
  out.set_group(metadata.group);
  out.set_size(metadata.size);
  out.set_modified_seconds(metadata.modified.tv_sec);
  out.set_modified_nanoseconds(metadata.modified.tv_nsec);
  put_pairs(metadata.attributes, *out.mutable_attributes());
}

Metadata metadata_from(const proto::Metadata& in) {
  return {in.mode(),
          in.owner(),
          in.group(),
          in.size(),
          time_from(in.modified_seconds(), in.modified_nanoseconds()),
          pairs_from(in.attributes())};
}

Buffer frame_of(const Errands& errands) {
  proto::Errands out;
  out.set_tree(errands.tree);
  out.set_shows_view(errands.shows_view);
  for (const Errand& errand : errands.list) {
    proto::Errands::Errand& added = *out.add_list();
    added.set_kind(static_cast<std::uint32_t>(errand.kind));
    added.set_path(errand.path);
    added.set_other(errand.other);
    if (errand.metadata) {
      put_metadata(*errand.metadata, *added.mutable_metadata());
    }
    added.set_entering(static_cast<std::uint32_t>(errand.entering));
    added.set_replaces(errand.replaces);
    added.set_follows(errand.follows);
  }
  return frame_with(out);
}

std::optional<Errands> errands_from(ByteView frame) {
  proto::Errands in;
  if (!parse_frame(frame, max_work_frame_size, in) ||
      std::cmp_greater(in.list_size(), Errands::most)) {
    return std::nullopt;
  }
  Errands errands{.tree = in.tree(), .shows_view = in.shows_view()};
  for (const proto::Errands::Errand& each : in.list()) {
    if (each.kind() > static_cast<std::uint32_t>(Errand::Kind::finish) ||
        each.entering() > static_cast<std::uint32_t>(Errand::Entering::none)) {
      return std::nullopt;
    }
    Errand& errand = errands.list.emplace_back(static_cast<Errand::Kind>(each.kind()), each.path(),
                                               each.other());
    errand.metadata =
        errand.changes() ? std::make_shared<Metadata>(metadata_from(each.metadata())) : nullptr;
    errand.entering = static_cast<Errand::Entering>(each.entering());
    errand.replaces = each.replaces();
    errand.follows = each.follows();
  }
  return errands;
}

bool has_sightings(const Result& result) {
  return !result.cells.empty() || !result.sightings.empty() || !result.view.empty();
}

Buffer frame_of_sightings(const Result& result) {
  proto::Sightings out;
  out.mutable_cells()->assign(text_of(bytes_of_records(result.cells)));
  out.mutable_view()->assign(text_of(result.view));
  for (const Sighting& found : result.sightings) {
    put_sighting(found, *out.add_list());
  }
  return frame_with(out);
}

bool take_sightings(ByteView frame, Result& result) {
  proto::Sightings in;
  if (!parse_frame(frame, INT_MAX, in)) {
    return false;
  }
  result.cells = records_in<CellResult>(bytes_of(in.cells()));
  result.view = copy_of(bytes_of(in.view()));
  std::ranges::transform(in.list(), std::back_inserter(result.sightings), sighting_from);
  return true;
}

}  // namespace counterchain
