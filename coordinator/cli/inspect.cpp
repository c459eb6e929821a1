#include <fmt/format.h>

#include "common/base/units.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/research/report/json.hpp"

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

// Without the slots.
Json json_of(const Inspection& found) {
  const SchemeNames& scheme = found.header.scheme;
  Json json{{"format_version", format_version},
            {"cipher", scheme.cipher},
            {"mode", scheme.mode},
            {"block_keys", scheme.block_keys},
            {"processes", scheme.processes},
            {"segment_size", found.header.segment_size}};
  const auto add = [&](const char* field, const auto& value) {
    if (value) {
      json[field] = *value;
    }
  };
  add("header_size", found.header_size);
  add("weak", found.weak);
  add("segments", found.segments);
  if (found.is_archive) {
    json.update({{"archive", true}, {"packs", found.packs}, {"stored_bytes", found.stored_bytes}});
  }
  return json;
}

int run_inspect(const Options& options) {
  const Inspection found = Engine(call_settings_from(options, Calls::inspect).engine)
                               .inspect(source_at(input_path(options)));
  const std::vector<KeySlot>& slots = found.header.slots;
  Json json = json_of(found);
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
          .summary = "Show a file's or an archive's header (no key, so unauthenticated)",
          .examples = {"counterchain inspect data.tar.cch"},
          .everyday = {"json"},
          .options = options_of(Calls::inspect),
          .max_operands = 1,
          .run = run_inspect};
}

}  // namespace counterchain
