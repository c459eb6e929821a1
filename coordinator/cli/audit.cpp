#include <fmt/core.h>

#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"
#include "coordinator/research/audit/audit.hpp"

namespace counterchain {
namespace {

// Every combination that can run.
std::vector<Scheme> schemes_to_audit(const Options& options) {
  const Grid lists = scheme_lists_from(options);
  const auto processes =
      static_cast<unsigned>(options.count("processes", 1, max_processes, SchemeNames().processes));
  std::vector<Scheme> schemes;
  std::vector<Error> reasons;
  for (const std::string& cipher : lists.ciphers) {
    for (const std::string& mode : lists.modes) {
      for (const std::string& block_keys : lists.block_keys) {
        try {
          schemes.emplace_back(SchemeNames{cipher, mode, block_keys, processes});
        } catch (const Error& error) {
          if (reasons.empty() || std::string_view(reasons.back().what()) != error.what()) {
            reasons.push_back(error);
          }
        }
      }
    }
  }
  if (schemes.empty()) {
    throw Error(reasons.front());
  }
  for (const Error& reason : reasons) {
    log::info(fmt::format("skipped: {}", reason.what()));
  }
  return schemes;
}

int run_audit(const Options& options) {
  const std::vector<Scheme> schemes = schemes_to_audit(options);
  const std::uint64_t seed = seed_from(options);
  const unsigned threads = threads_from(options);
  const std::size_t sequences = options.count("sequences", 0, 10'000, audit::usual_sequences);
  const audit::Picture picture =
      options.has("image") ? audit::load_picture(options.text("image"), audit::Purpose::audit)
                           : audit::drawn_picture();
  const report::Directory directory = results_directory(options, "audit", {options.text("image")});

  const bool alone = schemes.size() == 1;
  std::vector<audit::Audit> found;
  for (const Scheme& scheme : schemes) {
    const std::string which = alone ? ""
                                    : fmt::format(" {} of {}, {}", found.size() + 1, schemes.size(),
                                                  scheme.description());
    const auto starting = [&](std::string_view group) {
      log::status(fmt::format("Auditing{}: {}", which, group));
    };
    found.push_back(audit::run_audit({scheme, seed, threads}, picture, sequences, starting));
  }
  audit::publish(found, picture, directory);
  return 0;
}

}  // namespace

Command audit_command() {
  return {.name = "audit",
          .synopsis = "[SCHEME] [-o DIR] [--image FILE]",
          .summary = "Measure the security of schemes, as raw messages",
          .examples = {"counterchain audit --cipher speck-5r --mode ctr-triangular",
                       "counterchain audit --cipher speck:rounds=4..12 --mode ctr -o rounds",
                       "counterchain audit --mode ecb --image photo.png -o ecb-audit"},
          .options = {{"Schemes, with commas between the names",
                       {cipher_list_option, mode_list_option, block_keys_list_option,
                        option_named("processes")}},
                      {"Audit",
                       {{"output", "DIR", "where the results go (default: audit)", 'o'},
                        replace_results_option,
                        {"image", "FILE", "the picture to encrypt (default: a drawn one)"},
                        {"seed", "N", "fixes every key, IV and message (default: 1)"},
                        {"sequences", "N", "for the NIST tests; 0 skips them (default: 64)"},
                        threads_option}}},
          .run = run_audit};
}

}  // namespace counterchain
