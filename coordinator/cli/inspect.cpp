#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/container/geometry.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/archive/index_text.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/job/open_job.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

Json json_of(const KeySlot& slot) {
  Json json{{"kind", slot.kind}};
  if (!slot.fingerprint.empty()) {
    json["fingerprint"] = to_hex(slot.fingerprint);
  }
  if (slot.kind == passphrase_slot) {
    json["memory_kib"] = slot.cost.memory_kib;
    json["passes"] = slot.cost.passes;
  }
  return json;
}

// The header of a scheme from a later version can still be shown.
std::optional<Scheme> known_scheme(const SchemeNames& names) {
  try {
    return Scheme(names);
  } catch (const Error&) {
    return std::nullopt;
  }
}

struct Findings {
  Json fields;
  std::vector<KeySlot> slots;
};

Findings of_file(const std::string& path) {
  const auto input = open_input(path);
  const auto [header, bytes] = read_header(*input);
  const std::optional<Scheme> scheme = known_scheme(header.scheme);
  Json json{{"format_version", format_version},     {"cipher", header.scheme.cipher},
            {"mode", header.scheme.mode},           {"block_keys", header.scheme.block_keys},
            {"processes", header.scheme.processes}, {"segment_size", header.segment_size},
            {"header_size", bytes.size()}};
  if (scheme) {
    json["weak"] = !scheme->weaknesses().empty();
  }
  if (scheme && input->size()) {
    json["segments"] =
        Geometry(*scheme, header.segment_size, bytes.size()).segments_in(*input->size());
  }
  return {json, header.slots};
}

// Of those whose headers are sound.
std::vector<Findings> of_files(const std::vector<std::filesystem::path>& files) {
  std::vector<Findings> found;
  for (const std::filesystem::path& file : files) {
    try {
      found.push_back(of_file(file));
    } catch (const Error& error) {
      log::warning(error.what());
    }
  }
  return found;
}

Findings of_archive(const std::filesystem::path& archive) {
  require_committed(archive);
  const std::vector<Findings> keys = of_files({archive / key_names[1], archive / key_names[0]});
  if (keys.empty()) {
    throw Error(Failure::damaged, archive.string() + " has no readable key");
  }
  std::vector<std::filesystem::path> packs;
  std::uint64_t size = 0;
  for (const std::string& name : names_in(archive / packs_name)) {
    if (is_pack_name(name)) {
      size += std::filesystem::file_size(packs.emplace_back(archive / packs_name / name));
    }
  }
  // An update may have used another scheme, and a weak one must not hide behind a sound one.
  const std::vector<Findings> of_packs = of_files(packs);
  const auto is_weak = [](const Findings& pack) { return pack.fields.value("weak", false); };
  Json json =
      (of_packs.empty() ? keys.front() : *std::ranges::max_element(of_packs, {}, is_weak)).fields;
  json.erase("header_size");
  json.erase("segments");
  json.update({{"archive", true}, {"packs", packs.size()}, {"stored_bytes", size}});
  return {json, keys.front().slots};
}

int run_inspect(const Options& options) {
  const std::string path = input_path(options);
  auto [json, slots] = path != "-" && names_an_archive(path) ? of_archive(path) : of_file(path);
  if (options.is_on("json")) {
    for (const KeySlot& slot : slots) {
      json["slots"].push_back(json_of(slot));
    }
    print(json_text(json));
    return 0;
  }
  for (const auto& [field, value] : json.items()) {
    print(fmt::format("{:<16}{}\n", field,
                      value.is_string() ? value.get<std::string>() : value.dump()));
  }
  for (const KeySlot& slot : slots) {
    const std::string cost =
        fmt::format(" (Argon2id, {}, {} passes)", format_size(slot.cost.memory_kib * kibibyte),
                    slot.cost.passes);
    print(fmt::format("{:<16}{}{}\n", "slot", describe(slot),
                      slot.kind == passphrase_slot ? cost : ""));
  }
  return 0;
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .synopsis = "[IN] [--json]",
          .summary =
              "Show a sealed file's or an archive's header, without a key and so unauthenticated",
          .examples = {"counterchain inspect data.tar.cch"},
          .options = {{"Output", {json_option}}},
          .max_operands = 1,
          .run = run_inspect};
}

}  // namespace counterchain
