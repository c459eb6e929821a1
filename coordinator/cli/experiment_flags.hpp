#pragma once

#include <fmt/core.h>

#include <set>

#include "common/base/text.hpp"
#include "coordinator/cli/call_flags.hpp"
#include "coordinator/research/measure/testbed.hpp"
#include "coordinator/research/report/directory.hpp"

namespace counterchain {

// What `sweep`, `reproduce`, `audit` and `analyze` share.

inline constexpr Option results_option{"output", "DIR", "where the results go (default: results)",
                                       'o'};
inline constexpr Option replace_results_option{"force", "", "replace the results that DIR holds"};
inline constexpr Option seed_option{"seed", "N", "the seed of the data, keys and IVs (default: 1)"};
inline constexpr Option simulate_option{
    "simulate", "", "run on a virtual clock, with up to 1024 nodes on a simulated LAN"};

enum class Resumption { none, possible, asked };

// Refuses one that holds results, unless forced or resumed, and one where an input is among them.
report::Directory results_directory(const Options& options, std::string_view usual_path,
                                    const std::vector<std::string>& inputs,
                                    Resumption resumption = Resumption::none);
std::uint64_t seed_from(const Options& options);
unsigned repeats_from(const Options& options, unsigned otherwise);

double latency_named(std::string_view text);
std::string link_asked_for(std::string_view text);
double node_speed_named(std::string_view text);

// Starts or connects to the workers. Without any placement flag, it has that many threads.
Testbed testbed_from(const Options& options, unsigned usual_threads);

inline constexpr Option cipher_list_option{
    "cipher", "NAMES",
    "ciphers, or ranges such as speck:rounds=4..12 (default: those of --plugin, or aes-256)"};
inline constexpr Option mode_list_option{"mode", "NAMES", "modes of operation (default: cc)"};
inline constexpr Option block_keys_list_option{"block-keys", "NAMES",
                                               "block-key generators (default: none)"};

// Its ciphers, modes and block keys, in their stored spelling, each once.
Grid scheme_lists_from(const Options& options);

inline const Option threads_option = option_named("threads");
inline OptionGroup plugin_options() { return options_of(Calls::measure).front(); }
inline OptionGroup placement_options() { return options_of(Calls::measure).back(); }

unsigned threads_from(const Options& options);
// Whether the runs are on real workers.
bool names_workers(const Options& options);
// Whether --node-speed is meant for real workers. One in a config file is for simulations.
inline bool slows_workers(const Options& options) {
  return options.on_command_line("node-speed") && names_workers(options);
}

// Throws if a comma may be within a number, as in 1,048,576 or 1,5MB. One before a space is not.
void require_plain_commas(std::string_view name, std::string_view list);

// The distinct values of a flag, or none if it is not given and has no default. `expand` gives all
// that one item stands for.
template <typename Expand>
auto expanded_list_from(const Options& options, std::string_view name, std::string_view otherwise,
                        Expand expand) {
  decltype(expand(name)) values;
  std::set<typename decltype(values)::value_type> seen;
  const std::string text = options.text(name, otherwise);
  if (text.empty() && otherwise.empty()) {
    return values;
  }
  require_plain_commas(name, text);
  for (const std::string_view item : split(text, ',')) {
    if (trimmed(item).empty()) {
      throw Error(Failure::usage, fmt::format("--{} has an empty item", name),
                  "put one comma between items");
    }
    for (const auto& value : expand(trimmed(item))) {
      if (seen.insert(value).second) {
        values.push_back(value);
      }
    }
  }
  return values;
}

// The same, where an item is one value.
template <typename Parse>
auto list_from(const Options& options, std::string_view name, std::string_view otherwise,
               Parse parse) {
  return expanded_list_from(options, name, otherwise, [&](std::string_view item) {
    return std::vector<decltype(parse(item))>{parse(item)};
  });
}

}  // namespace counterchain
