#include <fmt/core.h>

#include <algorithm>

#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/cli/analysis.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"
#include "coordinator/cli/progress_bar.hpp"
#include "coordinator/research/audit/randomness.hpp"
#include "coordinator/research/audit/written_data.hpp"
#include "coordinator/research/report/json.hpp"
#include "coordinator/research/report/table.hpp"

namespace counterchain {
namespace {

std::string verdict_of(std::optional<double> p_value) {
  return std::string(name_of(grade_of(p_value, randomness_level)));
}

std::string sketch_of(const Histogram& histogram) {
  constexpr std::string_view heights = "_.:-=+*#";
  const std::vector<std::uint64_t> groups = histogram.grouped(64);
  const std::uint64_t tallest = std::max<std::uint64_t>(std::ranges::max(groups), 1);
  std::string sketch;
  for (const std::uint64_t count : groups) {
    sketch += heights[divide_rounding_up(count * (heights.size() - 1), tallest)];
  }
  return sketch;
}

void add_nist(const Randomness& measured, Analysis& found) {
  const std::uint64_t bytes = measured.sequences * measured.sequence_bits / 8;
  found.json.update({{"sequences", measured.sequences},
                     {"sequence_bits", measured.sequence_bits},
                     {"nist_bytes", bytes},
                     {"level", randomness_level}});
  report::Table table{
      .title = fmt::format("NIST SP 800-22 on {} of {} bits: {} of the {} bytes",
                           counted(measured.sequences, "sequence"), measured.sequence_bits, bytes,
                           measured.histogram.total()),
      .header = {"Test", "Sequences", "Passed at 0.01", "Least p", "Overall p", "Verdict"}};
  // Why a test has no verdict, or is judged on less.
  std::string notes;
  if (!measured.histogram.p_value()) {
    notes = fmt::format("Chi-square: Needs {} bytes.\n", measured.histogram.least_total());
  }
  for (const nist::Result& result : measured.nist) {
    const std::optional<double> overall = result.p_value();
    Json json{{"name", result.name},
              {"p_values", Json::array()},
              {"verdict", verdict_of(overall)},
              {"overall_p_value", or_nan(overall)},
              {"sequences", result.sequences()},
              {"passed", Json::array()},
              {"proportion", or_nan(result.proportion())}};
    std::uint64_t passed = 0;
    std::optional<double> least;
    for (const nist::Tally& tally : result.tallies) {
      json["p_values"].push_back(tally.p_value());
      json["passed"].push_back(tally.passed());
      passed += tally.passed();
      least = std::min(least.value_or(1), tally.p_value());
    }
    if (const std::string note = result.note(); !note.empty()) {
      json["note"] = note;
      notes += report::wrapped(fmt::format("{}: {}", result.name, note));
    }
    found.json["nist"].push_back(json);
    table.rows.push_back({std::string(result.name), std::to_string(result.sequences()),
                          fmt::format("{}/{}", passed, result.sequences() * result.tallies.size()),
                          report::number(or_nan(least)), report::number(or_nan(overall)),
                          verdict_of(overall)});
  }
  found.text += fmt::format("\n{}\n{}{}", report::as_text(table), notes, notes.empty() ? "" : "\n");
}

RandomnessSettings settings_from(const Options& options) {
  const std::uint64_t bits =
      options.count("sequence-bits", 128, nist::max_sequence_bits, nist::usual_sequence_bits);
  if (bits % 8 != 0) {
    throw Error(Failure::usage, "--sequence-bits must be a multiple of 8");
  }
  RandomnessSettings settings{.sequence_size = bits / 8, .threads = threads_from(options)};
  if (options.has("sequences")) {
    settings.sequences = options.count("sequences", 1, 1'000'000'000, 0);
  }
  return settings;
}

Randomness measure(Input& input, RandomnessSettings settings) {
  std::optional<std::uint64_t> total = input.size();
  if (settings.sequences) {
    const std::uint64_t most = *settings.sequences * settings.sequence_size;
    total = std::min(total.value_or(most), most);
  }
  ProgressBar bar(total, ProgressBar::Style::bar);
  settings.progress = [&](std::uint64_t done) { bar.update(done); };
  return measure_randomness(input, settings);
}

Randomness measure_input(const Options& options) {
  RandomnessSettings settings = settings_from(options);
  const std::string_view form = options.one_of({"bits", "bytes"});
  const auto input = open_input(input_path(options));
  if (form == "bits") {
    BitText bits(*input);
    Randomness found = measure(bits, settings);
    if (bits.spare_bits() != 0) {
      log::warning(fmt::format("{} has {} bits, and only the {} that fill whole bytes are measured",
                               input->name(), 8 * found.histogram.total() + bits.spare_bits(),
                               8 * found.histogram.total()));
    }
    return found;
  }
  Bytes head(4 * kibibyte);
  if (form != "bytes") {
    settings.head = ByteView(head).first(input->read(0, head));
    refuse_written_data(settings.head, input->name());
  }
  return measure(*input, settings);
}

Analysis analyze_bytes(const Options& options) {
  options.refuse({"against"}, "needs --image");
  const Randomness measured = measure_input(options);
  Analysis found;
  found.json["bytes"] = measured.histogram.total();
  found.add_line("Bytes", std::to_string(measured.histogram.total()));
  add_histogram(measured.histogram, "byte", found);
  const double serial = or_nan(measured.serial.coefficient());
  found.json["serial_correlation"] = serial;
  found.add_line("Serial correlation", report::number(serial));
  add_nist(measured, found);
  found.json["histogram"] = measured.histogram.counts();
  found.text +=
      report::wrapped(fmt::format("A test fails below an overall p of {}, which allows for running "
                                  "many. Passing shows that the bytes look random, not that they "
                                  "are safely encrypted.",
                                  randomness_level));
  return found;
}

int run_analyze(const Options& options) {
  // In a config file, `image` is the audit's.
  const Analysis found =
      options.on_command_line("image") ? analyze_image(options) : analyze_bytes(options);
  print(options.is_on("json") ? json_text(found.json) : found.text);
  return 0;
}

}  // namespace

void add_histogram(const Histogram& histogram, std::string_view unit, Analysis& found) {
  const std::optional<double> p_value = histogram.p_value();
  found.json.update({{"entropy", histogram.entropy()},
                     {"chi_square", histogram.chi_square()},
                     {"chi_square_p_value", or_nan(p_value)},
                     {"chi_square_verdict", verdict_of(p_value)}});
  found.add_line(fmt::format("Histogram, 00 to {:02x}", histogram.size() - 1),
                 sketch_of(histogram));
  found.add_line("Entropy", fmt::format("{:.6f} bits per {}", histogram.entropy(), unit));
  found.add_line("Chi-square", fmt::format("{:.2f} on {} degrees of freedom (p = {}): {}",
                                           histogram.chi_square(), histogram.size() - 1,
                                           report::number(or_nan(p_value)), verdict_of(p_value)));
}

Command analyze_command() {
  return {.name = "analyze",
          .synopsis = "[FILE | --image FILE [--against FILE]] [FLAGS]",
          .summary = "Measure how random any bytes or a picture's pixels look",
          .examples = {"counterchain analyze data.bin",
                       "counterchain analyze --sequences 100 --json < /dev/urandom",
                       "counterchain analyze --bits data.e",
                       "counterchain analyze --image cipher1.png --against cipher2.png"},
          .everyday = {"sequences", "bits", "image", "against", "json"},
          .options = {{"Analysis",
                       {{"sequences", "N",
                         "stop after N sequences (default: read all, test the first 1000)"},
                        {"sequence-bits", "N", "the length of a sequence (default: 1000000)"},
                        {"bits", "", "the input is the characters 0 and 1, as in NIST's files"},
                        {"bytes", "",
                         "measure the bytes as they are, even of a picture file or of a text of "
                         "bits, hex or base64"},
                        json_option,
                        threads_option}},
                      {"Pictures",
                       {{"image", "FILE", "measure this picture's pixels, without the NIST tests"},
                        {"against", "FILE", "a second picture, for NPCR and UACI"}}}},
          .max_operands = 1,
          .run = run_analyze};
}

}  // namespace counterchain
