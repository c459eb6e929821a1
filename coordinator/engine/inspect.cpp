#include <algorithm>

#include "common/format/header/geometry.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/engine/job_scope.hpp"
#include "coordinator/job/jobs.hpp"

namespace counterchain {
namespace {

Inspection inspect_file(Input& input) {
  const auto [header, bytes] = read_header(input);
  Inspection found{.header = header, .header_size = bytes.size()};
  std::optional<Scheme> scheme;
  try {
    scheme.emplace(header.scheme);
  } catch (const Error&) {
    // The header of a scheme that this build lacks can still be shown.
    return found;
  }
  found.weak = !scheme->weaknesses().empty();
  if (const auto size = input.size()) {
    found.segments = Geometry(*scheme, header.segment_size, bytes.size()).segments_in(*size);
  }
  return found;
}

// Those whose headers are sound.
std::vector<Inspection> inspect_files(const std::vector<std::filesystem::path>& files,
                                      const Caller& caller) {
  std::vector<Inspection> found;
  for (const std::filesystem::path& file : files) {
    caller.pulse();
    try {
      found.push_back(inspect_file(*open_input(file)));
    } catch (const Error& error) {
      caller.tell(Notice::warning, error.cause_phrase());
    }
  }
  return found;
}

Inspection inspect_archive(const std::filesystem::path& archive, const Caller& caller) {
  const std::vector<KeyFileName> names = key_files_in(require_committed(archive)).all;
  const auto key = names.empty() ? archive / format_one_keys[0] : names.back().path_in(archive);
  const auto keys = inspect_files({key, twin_of(key)}, caller);
  if (keys.empty()) {
    throw Error(Failure::damaged, archive.string() + " has no readable key");
  }
  std::vector<std::filesystem::path> packs;
  std::uint64_t size = 0;
  for (const std::string& name : pack_names_in(archive / packs_name)) {
    size += size_of_file(packs.emplace_back(archive / packs_name / name));
  }
  // An update may have used another scheme, and a weak one must not hide behind a sound one.
  const auto sound = inspect_files(packs, caller);
  const auto is_weak = [](const Inspection& pack) { return pack.weak.value_or(false); };
  const Inspection& shown = sound.empty() ? keys[0] : *std::ranges::max_element(sound, {}, is_weak);
  return {.header = {shown.header.scheme, shown.header.segment_size, keys[0].header.slots},
          .weak = shown.weak,
          .is_archive = true,
          .packs = packs.size(),
          .stored_bytes = size};
}

}  // namespace

Inspection Engine::inspect(const Source& source, const Control& control) {
  JobScope scope(*state_, control);
  const std::filesystem::path& path = Hooks::path_of(source);
  return names_an_archive(path) ? inspect_archive(path, scope.caller())
                                : inspect_file(scope.open(source));
}

}  // namespace counterchain
