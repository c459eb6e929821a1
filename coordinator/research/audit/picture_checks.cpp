#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/audit/picture/measures.hpp"

namespace counterchain::audit {
namespace {

using report::number;

Picture encrypted(const Subject& subject, const Picture& plain) {
  return SeededKeys(subject, "picture").encrypt(plain);
}

// A line through (0, values[0]), (1, values[1]) and so on.
report::Series series_of(std::string name, std::span<const double> values) {
  report::Series series{std::move(name)};
  for (const double value : values) {
    series.points.push_back({static_cast<double>(series.points.size()), value});
  }
  return series;
}

// The count of each value, or of each group of deep ones, over `unit`.
report::Plot value_plot(std::string name, std::string title, std::string y_label,
                        std::string picture, const Histogram& histogram, double unit) {
  std::vector<double> heights;
  for (const std::uint64_t count : histogram.grouped(256)) {
    heights.push_back(static_cast<double>(count) / unit);
  }
  const std::size_t group = divide_rounding_up(histogram.size(), 256);
  return {.name = std::move(name),
          .title = std::move(title),
          .kind = report::Plot::Kind::bars,
          .x = {.label = group == 1 ? "Sample value" : fmt::format("Sample value / {}", group),
                .least = -1,
                .most = heights.size()},
          .y = {std::move(y_label)},
          .series = {series_of(std::move(picture), heights)}};
}

Check histogram(const Picture& picture, const Histogram& cipher) {
  const Histogram plain = histogram_of({&picture, 1});
  return statistical(
      {.name = "histogram",
       .value = cipher.chi_square(),
       .expected = cipher.size() - 1,
       .p_value = cipher.p_value(),
       .detail =
           fmt::format("Chi-square of the encrypted samples against equal counts. Their entropy is "
                       "{:.4f} of {} "
                       "bits, and the plain picture's is {:.4f}. It has {}.",
                       cipher.entropy(), picture.bits(), plain.entropy(), picture.description()),
       .figures = {value_plot("histogram-plain", "Histogram of the plain picture", "Count", "plain",
                              plain, 1),
                   value_plot("histogram-encrypted", "Histogram of the encrypted picture", "Count",
                              "encrypted", cipher, 1)}});
}

Check distribution(const Histogram& cipher) {
  const double even = share(1, cipher.size());
  const auto [rarest, commonest] = std::ranges::minmax(cipher.counts());
  const std::uint64_t total = cipher.total();
  return statistical(
      {.name = "distribution",
       .value = std::max(share(commonest, total) - even, even - share(rarest, total)),
       .expected = 0,
       .p_value = smallest_of_p(std::min(two_sided_binomial_p(rarest, total, even),
                                         two_sided_binomial_p(commonest, total, even)),
                                cipher.size()),
       .detail = fmt::format("The farthest that any encrypted value's probability lies from 1/{}.",
                             cipher.size()),
       .figures = {value_plot("distribution", "Distribution of the encrypted samples",
                              "Probability", "encrypted", cipher, static_cast<double>(total))}});
}

// A dot at (byte, next byte), for few enough pairs that random ones leave gaps.
Bytes recurrence_png(ByteView bytes) {
  constexpr std::size_t dots = 32'768;
  Picture plot{256, 256};
  std::ranges::fill(plot.samples, 255);
  // An odd step visits every position in a block.
  const std::size_t step = bytes.size() / dots | 1;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += step) {
    plot.samples[plot.index(bytes[i], 255 - bytes[i + 1])] = 0;
  }
  return preview_png(plot);
}

Check recurrence(ByteView plain, ByteView cipher) {
  Bytes cells(cipher.size() / 2);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = (cipher[2 * i] & 0xf0) | cipher[2 * i + 1] >> 4;
  }
  const Histogram grid(cells);
  return statistical(
      {.name = "recurrence",
       .value = grid.chi_square(),
       .expected = grid.size() - 1,
       .p_value = grid.p_value(),
       .detail = "Chi-square of pairs of encrypted bytes on a 16 by 16 grid. The "
                 "plots set each byte (across) against the next (up).",
       .figures = {report::Gallery{{{"Recurrence plot, plain", recurrence_png(plain)},
                                    {"Recurrence plot, encrypted", recurrence_png(cipher)}}}}});
}

// Of up to 1024 tiles of one channel each, spread over the picture.
std::vector<double> tile_entropies(const Picture& picture) {
  constexpr std::size_t side = least_picture_side;
  const std::size_t across = picture.width / side;
  const std::size_t tiles = across * (picture.height / side);
  std::vector<double> entropies(std::min<std::size_t>(tiles, 1024));
  for (std::size_t i = 0; i < entropies.size(); ++i) {
    const std::size_t tile = i * tiles / entropies.size();
    std::array<std::uint16_t, side * side> samples{};
    for (std::size_t at = 0; at < samples.size(); ++at) {
      samples[at] = picture.samples[picture.index(tile % across * side + at % side,
                                                  tile / across * side + at / side) +
                                    i % picture.channels];
    }
    Histogram counts(picture.maximum + 1);
    counts.add(samples);
    entropies[i] = counts.entropy();
  }
  return entropies;
}

// The mean and the deviation of a random tile's entropy, from the multinomial distribution.
std::pair<double, double> ideal_tile_entropy(double values) {
  constexpr int n = least_picture_side * least_picture_side;
  const auto term = [](int count) { return -share(count, n) * std::log2(share(count, n)); };
  const auto chance = [](int count, int trials, double each) {
    return std::exp(std::lgamma(trials + 1) - std::lgamma(count + 1) -
                    std::lgamma(trials - count + 1)) *
           std::pow(each, count) * std::pow(1 - each, trials - count);
  };
  double mean = 0;
  double square = 0;
  for (int a = 1; a <= n; ++a) {
    double others = 0;
    for (int b = 1; b <= n - a; ++b) {
      others += (values - 1) * chance(b, n - a, 1 / (values - 1)) * term(b);
    }
    const double share_of_mean = values * chance(a, n, 1 / values) * term(a);
    mean += share_of_mean;
    square += share_of_mean * (term(a) + others);
  }
  return {mean, std::sqrt(square - mean * mean)};
}

Check block_entropy(const Picture& plain, const Picture& cipher) {
  const auto [ideal_mean, ideal_deviation] = ideal_tile_entropy(cipher.maximum + 1);
  const unsigned most_bits = std::min(cipher.bits(), 8U);
  const std::vector<double> entropies = tile_entropies(cipher);
  const auto count = static_cast<double>(entropies.size());
  const double mean = std::reduce(entropies.begin(), entropies.end()) / count;
  return statistical(
      {.name = "block-entropy",
       .value = mean,
       .expected = ideal_mean,
       .p_value = normal_p((mean - ideal_mean) / ideal_deviation * std::sqrt(count)),
       .detail =
           fmt::format("Mean entropy, in bits per sample, of {} tiles of 16 by 16 pixels. Even "
                       "random tiles stay below {}, since their 256 samples are not spread evenly.",
                       entropies.size(), most_bits),
       .figures = {
           report::Plot{.name = "block-entropy",
                        .title = "Entropy of 16 by 16 tiles",
                        .kind = report::Plot::Kind::scatter,
                        .x = {.label = "Tile", .least = 0, .most = count},
                        .y = {.label = "Entropy (bits per sample)", .least = 0, .most = most_bits},
                        .series = {series_of("plain", tile_entropies(plain)),
                                   series_of("encrypted", entropies)}}}});
}

Check adjacent(const Neighbour& neighbour, const Picture& plain, const Picture& cipher) {
  const Correlation found = correlation_with(neighbour, {&cipher, 1});
  // Constant ciphertext has no coefficient, and is as far from random as can be.
  const double z = found.coefficient().value_or(1) * std::sqrt(static_cast<double>(found.pairs()));
  return statistical({.name = fmt::format("{}-correlation", neighbour.direction),
                      .value = found.coefficient(),
                      .expected = 0,
                      .p_value = normal_p(z),
                      .detail = fmt::format(
                          "Between all {} neighbours in the encrypted picture. In the plain one "
                          "it is {}.",
                          neighbour.direction,
                          number(or_nan(correlation_with(neighbour, {&plain, 1}).coefficient())))});
}

}  // namespace

std::vector<Check> picture_checks(const Subject& subject, const Picture& plain) {
  const Picture cipher = encrypted(subject, plain);
  const Histogram counts = histogram_of({&cipher, 1});
  std::vector<Check> checks{histogram(plain, counts), distribution(counts),
                            recurrence(packed({&plain, 1}), packed({&cipher, 1})),
                            block_entropy(plain, cipher)};
  for (const Neighbour& neighbour : neighbours) {
    checks.push_back(adjacent(neighbour, plain, cipher));
  }
  return checks;
}

report::Gallery plain_and_encrypted(const Subject& subject, const Picture& plain) {
  return {{{"Plain", preview_png(plain)},
           {subject.scheme.description(), preview_png(encrypted(subject, plain))}}};
}

}  // namespace counterchain::audit
