#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/container/geometry.hpp"
#include "common/program/program.hpp"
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

int run(const Options& options) {
  const auto input = open_input(input_path(options));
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
  if (options.is_on("json")) {
    for (const KeySlot& slot : header.slots) {
      json["slots"].push_back(json_of(slot));
    }
    print(json_text(json));
    return 0;
  }
  for (const auto& [field, value] : json.items()) {
    print(fmt::format("{:<16}{}\n", field,
                      value.is_string() ? value.get<std::string>() : value.dump()));
  }
  for (const KeySlot& slot : header.slots) {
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
          .summary = "Show a sealed file's header, without a key and so unauthenticated",
          .examples = {"counterchain inspect data.tar.cch"},
          .options = {{"Output", {json_option}}},
          .max_operands = 1,
          .run = run};
}

}  // namespace counterchain
