#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/audit/parallel.hpp"
#include "coordinator/research/audit/picture/measures.hpp"

namespace counterchain::audit {
namespace {

using report::number;

// The Speck paper's numbers: of keys or blocks, and of bytes in a block.
constexpr std::size_t repeats = 1000;
constexpr std::size_t piece_size = 16;

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// Pieces from all over the picture, few enough to encrypt a thousand times with any cipher.
Bytes excerpt_of(ByteView samples) {
  const std::size_t pieces = samples.size() / piece_size;
  // A prime, so that the pieces do not line up in columns.
  const std::size_t count = std::min<std::size_t>(pieces, 1021);
  Bytes excerpt;
  for (std::size_t i = 0; i < count; ++i) {
    append(excerpt, samples.subspan(i * pieces / count * piece_size, piece_size));
  }
  return excerpt;
}

report::Plot spread_plot(std::string name, std::string title,
                         const std::vector<double>& coefficients) {
  constexpr std::size_t bins = 25;
  const auto [least, most] = std::ranges::minmax(coefficients);
  const double width = std::max(most - least, 1e-9) / bins;
  report::Series series;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    series.points.push_back({least + (static_cast<double>(bin) + 0.5) * width, 0});
  }
  for (const double coefficient : coefficients) {
    series.points[std::min(static_cast<std::size_t>((coefficient - least) / width), bins - 1)].y +=
        1 / (width * static_cast<double>(coefficients.size()));
  }
  return {.name = std::move(name),
          .title = std::move(title),
          .x = {"Correlation coefficient"},
          .y = {"Probability density"},
          .series = {series}};
}

std::vector<double> piece_correlations(ByteView a, ByteView b) {
  std::vector<double> coefficients;
  for (std::size_t at = 0; at < a.size(); at += piece_size) {
    coefficients.push_back(
        Correlation(a.subspan(at, piece_size), b.subspan(at)).coefficient().value_or(1));
  }
  return coefficients;
}

// A plaintext's ciphertext, and those of a changed one under the same IV and under a new one.
template <typename Text>
struct Ciphertexts {
  Ciphertexts(SeededKeys trial, const Text& plain, const Text& changed)
      : original(trial.encrypt(plain)), same_iv(trial.encrypt(changed)) {
    trial.renew_iv();
    new_iv = trial.encrypt(changed);
  }

  Text original;
  Text same_iv;
  Text new_iv;
};

Ciphertexts<Picture> change_first_pixel(const Subject& subject, const Picture& plain) {
  Picture changed = plain;
  changed.samples[0] ^= 1;
  return {SeededKeys(subject, "one pixel"), plain, changed};
}

Difference difference_of(const Picture& a, const Picture& b, std::size_t first_sample = 0) {
  Difference difference{a.maximum};
  difference.add(std::span(a.samples).subspan(first_sample),
                 std::span(b.samples).subspan(first_sample));
  return difference;
}

Check uaci_check(std::string name, const Difference& difference, std::string detail) {
  return statistical({.name = std::move(name),
                      .value = difference.uaci(),
                      .expected = difference.ideal_uaci(),
                      .p_value = normal_p((difference.uaci() - difference.ideal_uaci()) /
                                          difference.uaci_deviation()),
                      .detail = std::move(detail)});
}

// The Speck paper's two measures of resistance, which even one round of AES meets.
Check only_a_figure(Check check) {
  check.detail += " It cannot tell a weak cipher from a strong one, so it gives no verdict.";
  check.is_only_a_figure = true;
  return check;
}

}  // namespace

Check plaintext_correlation(const Subject& subject, const Picture& plain) {
  Check check{.name = "plaintext-correlation", .expected = 0};
  const Bytes excerpt = excerpt_of(packed({&plain, 1}));
  if (!Correlation(excerpt, excerpt).coefficient()) {
    check.detail = "Nothing correlates with a picture of one shade.";
    return check;
  }
  const auto coefficients = map_in_parallel(repeats, subject.threads, [&](std::size_t i) {
    return Correlation(excerpt, SeededKeys(subject, check.name, i).encrypt(excerpt))
        .coefficient()
        .value_or(1);
  });
  const auto size = static_cast<double>(excerpt.size());
  const double squares =
      std::inner_product(coefficients.begin(), coefficients.end(), coefficients.begin(), 0.0);
  check.value = mean_of(coefficients);
  check.p_value = smallest_of_p(std::min(normal_p(*check.value * std::sqrt(size * repeats)),
                                         two_sided_chi_square_p(squares * (size - 1), repeats)),
                                2);
  check.detail = fmt::format(
      "Mean correlation of {} bytes of the picture with their ciphertext, over {} keys. Its spread "
      "is judged too: {}, where chance gives {}.",
      excerpt.size(), repeats, number(std::sqrt(squares / repeats)),
      number(1 / std::sqrt(size - 1)));
  check.figures = {
      spread_plot(check.name, "Correlation of plaintext and ciphertext", coefficients)};
  return statistical(check);
}

Check linear(const Subject& subject) {
  SeededKeys trial(subject, "linear");
  Bytes bits = trial.draw_bytes(repeats * piece_size);
  xor_bytes(bits, trial.encrypt(bits), bits);
  std::uint64_t agreements = 0;
  report::Series so_far;
  for (std::size_t block = 1; block <= repeats; ++block) {
    const std::size_t at = (block - 1) * piece_size;
    agreements += 1 - std::popcount(load_le64(&bits[at]) ^ load_le64(&bits[at + 8])) % 2;
    if (block % 25 == 0) {
      so_far.points.push_back({static_cast<double>(block), share(agreements, block)});
    }
  }
  const auto [least, most] = std::ranges::minmax(so_far.points, {}, &report::Point::y);
  return only_a_figure(
      {.name = "linear",
       .value = share(agreements, repeats),
       .expected = 0.5,
       .p_value = two_sided_binomial_p(agreements, repeats, 0.5),
       .detail = fmt::format("The share of {} random 16-byte blocks whose ciphertext has the same "
                             "parity. Chance alone moves it by about {}.",
                             repeats, number(0.5 / std::sqrt(repeats), 2)),
       .figures = {report::Plot{.name = "linear",
                                .title = "Blocks whose ciphertext has the same parity",
                                .x = {"Blocks tried"},
                                .y = {.label = "Share with the same parity",
                                      .least = std::min(0.4, least.y - 0.02),
                                      .most = std::max(0.6, most.y + 0.02)},
                                .series = {so_far}}}});
}

Check differential(const Subject& subject) {
  SeededKeys trial(subject, "differential");
  const Bytes plaintext = trial.draw_bytes(repeats * piece_size);
  Bytes changed = plaintext;
  const std::size_t block_bits = 8 * subject.scheme.cipher().block_size;
  for (std::size_t bit = 0; bit < 8 * changed.size(); bit += block_bits) {
    flip_bit(changed, bit + trial.draw_below(block_bits));
  }
  const Ciphertexts both(trial, plaintext, changed);
  const std::vector<double> coefficients = piece_correlations(both.original, both.new_iv);
  const double noise = 1 / std::sqrt((piece_size - 1) * repeats);
  return only_a_figure(
      {.name = "differential",
       .value = mean_of(coefficients),
       .expected = 0,
       .p_value = normal_p(mean_of(coefficients) / noise),
       .detail = fmt::format("Mean correlation of {} 16-byte pieces of two ciphertexts whose "
                             "plaintexts differ by a bit in each block. Chance alone moves it by "
                             "about {}. With the IV reused it is {}.",
                             repeats, number(noise, 2),
                             number(mean_of(piece_correlations(both.original, both.same_iv)))),
       .figures = {spread_plot("differential", "Correlation of two ciphertexts", coefficients)}});
}

std::vector<Check> one_pixel_checks(const Subject& subject, const Picture& plain) {
  const Ciphertexts both = change_first_pixel(subject, plain);
  const Difference fresh = difference_of(both.original, both.new_iv);
  const Difference reused = difference_of(both.original, both.same_iv);
  const auto detail = [](std::string_view what, double same_iv) {
    return fmt::format("{} when the first pixel changes by one. With the IV reused it is {}.", what,
                       number(same_iv));
  };
  return {statistical(
              {.name = "npcr",
               .value = fresh.npcr(),
               .expected = fresh.ideal_npcr(),
               .p_value = two_sided_binomial_p(fresh.changed, fresh.samples, fresh.ideal_npcr()),
               .detail = detail("The share of encrypted samples that change", reused.npcr())}),
          uaci_check(
              "uaci", fresh,
              detail("The mean change of an encrypted sample, over the maximum,", reused.uaci()))};
}

std::vector<Check> same_iv_checks(const Subject& subject, const Picture& plain) {
  const Ciphertexts both = change_first_pixel(subject, plain);
  const Difference found = difference_of(both.original, both.same_iv);
  const CriticalValues critical = found.critical_values(usual_levels.front());
  // As with tamper-detection, a mode is not faulted for what it never set out to do.
  const std::size_t block = subject.scheme.cipher().block_size;
  const Bytes original = packed({&both.original, 1});
  const bool chains =
      differing_blocks(original, packed({&both.same_iv, 1}), block) == original.size() / block;
  // `cfb` passes a change on only from the next block.
  const Difference later =
      difference_of(both.original, both.same_iv, divide_rounding_up(8 * block, plain.bits()));
  const auto detail = [&](std::string_view what, const std::string& range) {
    return fmt::format(
        "{} when the first pixel changes by one, under one key and IV. At a level of {}, papers "
        "ask for {}. The p-value leaves out the first block.{}",
        what, critical.level, range,
        chains ? ""
               : " The mode does not pass a change on to every block, so it cannot meet that.");
  };
  std::vector<Check> checks{
      statistical({.name = "npcr-same-iv",
                   .value = found.npcr(),
                   .expected = found.ideal_npcr(),
                   .p_value = binomial_p(later.samples - later.changed, later.samples,
                                         1 - found.ideal_npcr()),
                   .detail = detail("The share of encrypted samples that change",
                                    fmt::format("at least {:.6f}", critical.least_npcr))}),
      uaci_check("uaci-same-iv", later,
                 detail("The mean change of an encrypted sample, over the maximum,",
                        fmt::format("{:.6f} to {:.6f}", critical.least_uaci, critical.most_uaci)))};
  checks.back().value = found.uaci();
  for (Check& check : checks) {
    check.grade = chains ? check.grade : Grade::not_applicable;
  }
  return checks;
}

}  // namespace counterchain::audit
