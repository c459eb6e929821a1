#include <fmt/core.h>

#include "common/crypto/cipher/variants.hpp"
#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"
#include "coordinator/research/audit/audit.hpp"
#include "coordinator/research/audit/distinguisher/margin.hpp"
#include "coordinator/research/audit/picture/picture_file.hpp"

namespace counterchain {
namespace {

// With nothing left, the first reason is the error.
void report_skipped(const std::vector<Error>& reasons, std::size_t left) {
  if (left == 0) {
    throw Error(reasons.front());
  }
  for (const Error& reason : reasons) {
    log::info(fmt::format("skipped: {}", reason.what()));
  }
}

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
          const Scheme scheme({cipher, mode, block_keys, processes});
          select_kernel(scheme.cipher(), auto_kernel);
          schemes.push_back(scheme);
        } catch (const Error& error) {
          if (reasons.empty() || std::string_view(reasons.back().what()) != error.what()) {
            reasons.push_back(error);
          }
        }
      }
    }
  }
  report_skipped(reasons, schemes.size());
  return schemes;
}

// Each once, with the most rounds that are named for it.
std::vector<Scheme> ciphers_to_climb(const Options& options) {
  std::vector<Variant> tops;
  std::vector<Error> reasons;
  for (const std::string& name : scheme_lists_from(options).ciphers) {
    try {
      const Cipher& cipher = cipher_named(name);
      audit::require_rounds_to_climb(cipher);
      const Variant variant = variant_of(cipher).value();
      const auto same = std::ranges::find(tops, variant.key, &Variant::key);
      Variant& top = same == tops.end() ? tops.emplace_back(variant) : *same;
      top.rounds = std::max(top.rounds, variant.rounds);
    } catch (const Error& error) {
      reasons.push_back(error);
    }
  }
  report_skipped(reasons, tops.size());
  std::vector<Scheme> schemes;
  std::ranges::transform(tops, std::back_inserter(schemes),
                         [](const Variant& top) { return Scheme({top.name(), "ecb"}); });
  return schemes;
}

int run_margin(const Options& options) {
  options.refuse({"image", "block-keys"}, "does not go with --margin, which tests the bare cipher");
  const std::vector<Scheme> schemes = ciphers_to_climb(options);
  const std::uint64_t seed = seed_from(options);
  const unsigned threads = threads_from(options);
  const report::Directory directory = results_directory(options, "audit", {});
  std::vector<audit::Margin> margins;
  margins.reserve(schemes.size());
  for (const Scheme& scheme : schemes) {
    margins.push_back(audit::climb({scheme, seed, threads}, [&](unsigned rounds) {
      log::status(fmt::format("Climbing {}: rounds={}", scheme.cipher().name, rounds));
    }));
  }
  audit::publish(margins, seed, directory);
  return 0;
}

int run_audit(const Options& options) {
  if (options.is_on("margin")) {
    return run_margin(options);
  }
  const std::vector<Scheme> schemes = schemes_to_audit(options);
  const std::uint64_t seed = seed_from(options);
  const unsigned threads = threads_from(options);
  const std::size_t sequences = options.count("sequences", 0, 10'000, audit::usual_sequences);
  const audit::Picture picture = options.has("image")
                                     ? audit::load_picture_to_audit(options.text("image"))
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
  return {
      .name = "audit",
      .synopsis = "[--cipher NAMES] [--mode NAMES] [-o DIR] [FLAGS]",
      .summary = "Look for weaknesses in ciphers and modes",
      .examples = {"counterchain audit --cipher speck-5r --mode ctr-triangular",
                   "counterchain audit --cipher speck:rounds=4..12 --mode ctr -o rounds",
                   "counterchain audit --margin --plugin my-cipher.c -o margin",
                   "counterchain audit --mode ecb --image photo.png -o ecb-audit"},
      .everyday = {"cipher", "mode", "block-keys", "margin", "plugin", "image", "output", "force"},
      .options = {{"Schemes, with commas between the names",
                   {cipher_list_option, mode_list_option, block_keys_list_option,
                    option_named("processes")}},
                  plugin_options(),
                  {"Audit",
                   {{"output", "DIR", "where the results go (default: audit)", 'o'},
                    replace_results_option,
                    {"margin", "",
                     "in place of the checks, find how many rounds can be told from random"},
                    {"image", "FILE", "the picture to encrypt (default: a drawn one)"},
                    {"seed", "N", "fixes every key, IV and message (default: 1)"},
                    {"sequences", "N", "for the NIST tests; 0 skips them (default: 64)"},
                    threads_option}}},
      .run = run_audit};
}

}  // namespace counterchain
