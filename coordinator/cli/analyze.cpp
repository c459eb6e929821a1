#include "coordinator/cli/analyze.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/analysis/audit/picture_format.hpp"
#include "coordinator/analysis/bit_text.hpp"
#include "coordinator/analysis/randomness.hpp"
#include "coordinator/analysis/significance.hpp"
#include "coordinator/analysis/written_data.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/progress_bar.hpp"
#include "coordinator/report/table.hpp"

namespace counterchain {
namespace {

std::string verdict_of(std::optional<double> p_value) {
  return std::string(name_of(grade_of(p_value, randomness_level)));
}

std::uint64_t nist_bytes(const Randomness& found) {
  return found.sequences * found.sequence_bits / 8;
}

Json json_of(const nist::Result& result) {
  Json json{{"name", result.name},
            {"p_values", Json::array()},
            {"verdict", verdict_of(result.p_value())},
            {"overall_p_value", or_nan(result.p_value())},
            {"sequences", result.sequences()},
            {"passed", Json::array()},
            {"proportion", or_nan(result.proportion())}};
  for (const nist::Tally& tally : result.tallies) {
    json["p_values"].push_back(tally.p_value());
    json["passed"].push_back(tally.passed());
  }
  if (const std::string note = result.note(); !note.empty()) {
    json["note"] = note;
  }
  return json;
}

Json json_of(const Randomness& found) {
  const Histogram& histogram = found.histogram;
  Json json{{"bytes", histogram.total()}};
  json.update(fields_of(histogram));
  json.update({{"serial_correlation", or_nan(found.serial.coefficient())},
               {"sequences", found.sequences},
               {"sequence_bits", found.sequence_bits},
               {"nist_bytes", nist_bytes(found)},
               {"level", randomness_level}});
  for (const nist::Result& result : found.nist) {
    json["nist"].push_back(json_of(result));
  }
  json["histogram"] = histogram.counts();
  return json;
}

// A character for every four byte values.
std::string sketch_of(const Histogram& histogram) {
  constexpr std::string_view heights = "_.:-=+*#";
  std::array<std::uint64_t, Histogram::size / 4> groups{};
  for (std::size_t value = 0; value < Histogram::size; ++value) {
    groups[value / 4] += histogram.counts()[value];
  }
  const std::uint64_t tallest = std::max<std::uint64_t>(std::ranges::max(groups), 1);
  std::string sketch;
  for (const std::uint64_t count : groups) {
    sketch += heights[divide_rounding_up(count * (heights.size() - 1), tallest)];
  }
  return sketch;
}

std::string byte_statistics_text(const Randomness& found) {
  return fmt::format("Bytes               {}\n{}Serial correlation  {}\n", found.histogram.total(),
                     lines_of(found.histogram), report::number(or_nan(found.serial.coefficient())));
}

report::Table nist_table(const Randomness& found) {
  report::Table table{
      .title = fmt::format("NIST SP 800-22 on {} sequence{} of {} bits: {} of the {} bytes",
                           found.sequences, found.sequences == 1 ? "" : "s", found.sequence_bits,
                           nist_bytes(found), found.histogram.total()),
      .header = {"Test", "Sequences", "Passed at 0.01", "Least p", "Overall p", "Verdict"}};
  for (const nist::Result& result : found.nist) {
    std::uint64_t passed = 0;
    std::optional<double> least;
    for (const nist::Tally& tally : result.tallies) {
      passed += tally.passed();
      least = std::min(least.value_or(1), tally.p_value());
    }
    table.rows.push_back({std::string(result.name), std::to_string(result.sequences()),
                          fmt::format("{}/{}", passed, result.sequences() * result.tallies.size()),
                          report::number(or_nan(least)), report::number(or_nan(result.p_value())),
                          verdict_of(result.p_value())});
  }
  return table;
}

// Why a test has no verdict, or is judged on less.
std::string notes_text(const Randomness& found) {
  std::string text;
  if (!found.histogram.p_value()) {
    text = fmt::format("Chi-square: Needs {} bytes.\n", least_expected_count * Histogram::size);
  }
  for (const nist::Result& result : found.nist) {
    if (const std::string note = result.note(); !note.empty()) {
      text += report::wrapped(fmt::format("{}: {}", result.name, note));
    }
  }
  return text.empty() ? text : text + "\n";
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

// Reads the first bytes ahead and gives them again, since a pipe cannot go back.
class Previewed final : public Input {
 public:
  explicit Previewed(Input& input) : input_(input) { head_.resize(input.read(0, head_)); }

  ByteView head() const { return head_; }
  std::string name() const override { return input_.name(); }
  std::optional<std::uint64_t> size() const override { return input_.size(); }
  void check_unchanged() const override { input_.check_unchanged(); }
  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    const ByteView left = head().subspan(std::min(offset, head_.size()));
    const std::size_t count = std::min(left.size(), out.size());
    copy_bytes(left.first(count), out);
    return count == out.size() ? count : count + input_.read(offset + count, out.subspan(count));
  }

 private:
  Input& input_;
  Bytes head_ = Bytes(4 * kibibyte);
};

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

Randomness measure_bits(Input& input, const RandomnessSettings& settings) {
  BitText bits(input);
  Randomness found = measure(bits, settings);
  if (bits.spare_bits() != 0) {
    log::warning(fmt::format("{} has {} bits, and only the {} that fill whole bytes are measured",
                             input.name(), 8 * found.histogram.total() + bits.spare_bits(),
                             8 * found.histogram.total()));
  }
  return found;
}

// Verdicts on such a file's bytes would be taken for verdicts on the data that it stands for.
void refuse_encoded_data(const Previewed& input) {
  const auto refuse = [&](std::string_view kind, std::string_view way) {
    throw Error(Failure::usage, fmt::format("{} looks like {}", input.name(), kind),
                fmt::format("{}, or add --bytes to measure the file's own bytes", way));
  };
  if (const audit::PictureFormat* format = audit::sure_picture_format_of(input.head())) {
    refuse(fmt::format("a {} picture", format->name), "give it to --image to measure its pixels");
  }
  const std::optional<Notation> notation = notation_of(input.head());
  if (notation == Notation::bits) {
    refuse("a text of bits", "add --bits to measure those");
  } else if (notation == Notation::hex) {
    refuse("a text of hex or decimal numbers", "decode it first, as with `xxd -r -p` for hex");
  } else if (notation == Notation::base64) {
    refuse("a text of base64", "decode it first, as with `base64 -d`");
  }
}

Randomness measure_input(const Options& options) {
  const RandomnessSettings settings = settings_from(options);
  const std::string_view form = options.one_of({"bits", "bytes"});
  const auto input = open_input(input_path(options));
  if (form == "bits") {
    return measure_bits(*input, settings);
  }
  if (form == "bytes") {
    return measure(*input, settings);
  }
  Previewed previewed(*input);
  refuse_encoded_data(previewed);
  return measure(previewed, settings);
}

int run_analyze(const Options& options) {
  // In a config file, `image` is the audit's.
  if (options.on_command_line("image")) {
    analyze_image(options);
    return 0;
  }
  options.refuse({"against"}, "needs --image");
  const Randomness found = measure_input(options);
  if (options.is_on("json")) {
    print(json_text(json_of(found)));
    return 0;
  }
  print(fmt::format(
      "{}\n{}\n{}{}", byte_statistics_text(found), report::as_text(nist_table(found)),
      notes_text(found),
      report::wrapped(fmt::format("A test fails below an overall p of {}, which allows for running "
                                  "many. Passing shows that the bytes look random, not that they "
                                  "are safely encrypted.",
                                  randomness_level))));
  return 0;
}

}  // namespace

Json fields_of(const Histogram& histogram) {
  return {{"entropy", histogram.entropy()},
          {"chi_square", histogram.chi_square()},
          {"chi_square_p_value", or_nan(histogram.p_value())},
          {"chi_square_verdict", verdict_of(histogram.p_value())}};
}

std::string lines_of(const Histogram& histogram) {
  return fmt::format(
      "Histogram, 00 to ff {}\n"
      "Entropy             {:.6f} bits per byte\n"
      "Chi-square          {:.2f} on 255 degrees of freedom (p = {}): {}\n",
      sketch_of(histogram), histogram.entropy(), histogram.chi_square(),
      report::number(or_nan(histogram.p_value())), verdict_of(histogram.p_value()));
}

Command analyze_command() {
  return {.name = "analyze",
          .synopsis = "[[--bits | --bytes] FILE | --image FILE [--against FILE]] [--json]",
          .summary = "Measure how random any bytes or a picture's pixels look",
          .examples = {"counterchain analyze data.bin",
                       "counterchain analyze --sequences 100 --json < /dev/urandom",
                       "counterchain analyze --bits data.e",
                       "counterchain analyze --image cipher1.png --against cipher2.png"},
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
