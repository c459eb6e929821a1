#include <fmt/core.h>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/analysis/audit/presentation.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/scheme_flags.hpp"
#include "coordinator/report/directory.hpp"

namespace counterchain {
namespace {

int run_audit(const Options& options) {
  const audit::Subject subject{.scheme = Scheme(scheme_from(options)),
                               .seed = seed_from(options),
                               .threads = threads_from(options)};
  const std::size_t sequences = options.count("sequences", 0, 10'000, audit::usual_sequences);
  const audit::Picture picture =
      options.has("image") ? audit::load_picture(options.text("image")) : audit::drawn_picture();
  const report::Directory directory = results_directory(options, "audit", {options.text("image")});

  const audit::Audit found = audit::run_audit(
      subject, picture, sequences,
      [](std::string_view group) { log::status(fmt::format("Auditing: {}", group)); });
  log::status("");
  directory.remove_results();
  directory.write("audit.json", as_json(found));
  directory.write("modes.csv", report::as_csv(found.modes));
  directory.write(as_page(found));
  print(as_text(found));
  log::info("wrote " + (directory.path() / "report.html").string());
  return 0;
}

}  // namespace

Command audit_command() {
  return {.name = "audit",
          .synopsis = "[SCHEME] [-o DIR] [--image FILE]",
          .summary = "Measure the security of a scheme, as a raw message",
          .examples = {"counterchain audit --cipher speck-5r --mode ctr-triangular",
                       "counterchain audit --mode ecb --image photo.png -o ecb-audit"},
          .options = {scheme_options(),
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
