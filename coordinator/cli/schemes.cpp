#include <fmt/format.h>

#include <algorithm>

#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/cipher/variants.hpp"
#include "common/crypto/mode/scheme.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain {
namespace {

template <typename Part>
Json common_fields(const Part& part) {
  return {{"name", part.name}, {"weak", !part.weakness.empty()}, {"weakness", part.weakness}};
}

std::vector<Kernel> sound_kernels(const Cipher& cipher) {
  std::vector<Kernel> sound;
  std::ranges::copy_if(cipher.kernels, std::back_inserter(sound),
                       [&](const Kernel& kernel) { return is_sound(cipher, kernel); });
  return sound;
}

Json as_json() {
  Json json;
  for (const Cipher& cipher : ciphers()) {
    Json row = common_fields(cipher);
    row["block_size"] = cipher.block_size;
    row["key_size"] = cipher.key_size;
    row["takes_block_keys"] = takes_block_keys(cipher);
    row["plugin"] = cipher.is_plugin() ? Json(cipher.plugin_version) : Json();
    row["has_known_answer"] = cipher.known_answer.is_given();
    row["fault"] = fault_of(cipher);
    row["kernels"] = Json::array();
    for (const Kernel& kernel : sound_kernels(cipher)) {
      row["kernels"].push_back({{"name", kernel.name}, {"constant_time", kernel.constant_time}});
    }
    for (const Mode& mode : modes()) {
      if (suits(mode, cipher)) {
        row["modes"].push_back(mode.name);
      }
    }
    row["variants"] = Json::array();
    for (const KeyForm& key : cipher.variants.keys) {
      row["variants"].push_back({{"key_bits", key.bits},
                                 {"rounds", key.rounds},
                                 {"least_rounds", cipher.variants.least_rounds},
                                 {"most_rounds", key.most_rounds}});
    }
    json["ciphers"].push_back(row);
  }
  for (const Mode& mode : modes()) {
    Json row = common_fields(mode);
    row["padded"] = mode.padded;
    row["takes_block_keys"] = mode.block_keys != BlockKeyUse::never;
    json["modes"].push_back(row);
  }
  for (const Generator& generator : generators()) {
    json["block_keys"].push_back(common_fields(generator));
  }
  return json;
}

template <typename Part>
std::string line_for(const Part& part, const std::string& facts) {
  return fmt::format("  {:<15} {}\n", part.name, facts) +
         (part.weakness.empty() ? "" : fmt::format("  {:<16}weak: {}\n", "", part.weakness));
}

std::string_view test_result_of(const Cipher& cipher) {
  if (!fault_of(cipher).empty()) {
    return "it failed its self-test, and cannot be used";
  }
  return cipher.known_answer.is_given() ? "it gives its known answer, and decrypts"
                                        : "it decrypts, and has no known answer";
}

std::string as_text() {
  std::string text = "Ciphers, with their kernels on this CPU (* runs in constant time)\n";
  for (const Cipher& cipher : ciphers()) {
    std::string facts =
        fmt::format("{:>2}-byte block, {:>2}-byte key ", cipher.block_size, cipher.key_size);
    for (const Kernel& kernel : sound_kernels(cipher)) {
      facts += fmt::format(" {}{}", kernel.name, kernel.constant_time ? "*" : "");
    }
    text += line_for(cipher, facts);
    if (cipher.is_plugin()) {
      text += fmt::format("  {:<16}{}: {}\n", "", cipher.plugin_version, test_result_of(cipher));
    }
  }
  text += "\nVariants, such as speck:key=256:rounds=7 (fewer rounds than usual are weak)\n";
  for (const Cipher& cipher : ciphers()) {
    if (const Variants& variants = cipher.variants; !variants.keys.empty()) {
      text += fmt::format("  {:<15} {}\n", cipher.name, parameters_of(variants));
    }
  }
  text += "\nModes\n";
  for (const Mode& mode : modes()) {
    std::vector<std::string_view> suited;
    for (const Cipher& cipher : ciphers()) {
      if (suits(mode, cipher)) {
        suited.push_back(cipher.name);
      }
    }
    text += line_for(mode, fmt::format("{}, {}", mode.padded ? "padded" : "not padded",
                                       mode.suits ? fmt::format("for {}", fmt::join(suited, " "))
                                                  : "for any cipher"));
  }
  text += "\nBlock keys\n";
  for (const Generator& generator : generators()) {
    text += fmt::format("  {:<16}{}{}\n", generator.name,
                        generator.weakness.empty() ? "" : "weak: ", generator.weakness);
  }
  return text;
}

int run_schemes(const Options& options) {
  const std::vector<LoadedPlugin>& plugins = plugins_from(options);
  print(options.is_on("json") ? json_text(as_json()) : as_text());
  const auto is_faulty = [](const LoadedPlugin& plugin) {
    return !fault_of(cipher_named(plugin.cipher)).empty();
  };
  // As when none can be loaded, so that a script can check a vector with this command.
  const bool is_fatal =
      options.on_command_line("plugin") && std::ranges::all_of(plugins, is_faulty);
  for (const Cipher& cipher : ciphers()) {
    if (const std::string fault = fault_of(cipher); !fault.empty()) {
      if (is_fatal && cipher.name == plugins.back().cipher) {
        select_kernel(cipher, auto_kernel);
      }
      log::warning(fmt::format("{} failed its self-test: {}", cipher.name, fault));
    }
  }
  return 0;
}

}  // namespace

Command schemes_command() {
  return {.name = "schemes",
          .synopsis = "[--plugin FILE] [--json]",
          .summary = "List the ciphers, modes and block-key generators",
          .examples = {"counterchain schemes", "counterchain schemes --plugin my-cipher.c"},
          .everyday = {"json", "plugin"},
          .options = {{"Output", {json_option}}, plugin_options()},
          .run = run_schemes};
}

}  // namespace counterchain
