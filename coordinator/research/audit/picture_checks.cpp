#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "coordinator/research/audit/check.hpp"

namespace counterchain::audit {
namespace {

using report::number;

Picture encrypted(const Subject& subject, const Picture& plain) {
  return {plain.width, plain.height, plain.channels,
          SeededKeys(subject, "picture").encrypt(plain.samples)};
}

// A line through (0, values[0]), (1, values[1]) and so on.
report::Series series_of(std::string name, std::span<const double> values) {
  report::Series series{std::move(name)};
  for (const double value : values) {
    series.points.push_back({static_cast<double>(series.points.size()), value});
  }
  return series;
}

// The count of each byte value, over `unit`.
report::Plot byte_plot(std::string name, std::string title, std::string y_label,
                       std::string picture, const Histogram& histogram, double unit) {
  std::vector<double> heights;
  for (const std::uint64_t count : histogram.counts()) {
    heights.push_back(static_cast<double>(count) / unit);
  }
  return {.name = std::move(name),
          .title = std::move(title),
          .kind = report::Plot::Kind::bars,
          .x = {.label = "Byte value", .least = -1, .most = Histogram::size},
          .y = {std::move(y_label)},
          .series = {series_of(std::move(picture), heights)}};
}

Check histogram(const Picture& picture, const Histogram& cipher) {
  const Histogram plain(picture.samples);
  return statistical(
      {.name = "histogram",
       .value = cipher.chi_square(),
       .expected = Histogram::size - 1,
       .p_value = cipher.p_value(),
       .detail =
           fmt::format("Chi-square of the encrypted bytes against equal counts. Their entropy "
                       "is {:.4f} bits per byte, and the plain picture's is {:.4f}. It has {}.",
                       cipher.entropy(), plain.entropy(), picture.description()),
       .figures = {byte_plot("histogram-plain", "Histogram of the plain picture", "Count", "plain",
                             plain, 1),
                   byte_plot("histogram-encrypted", "Histogram of the encrypted picture", "Count",
                             "encrypted", cipher, 1)}});
}

Check distribution(const Histogram& cipher) {
  constexpr double even = 1.0 / Histogram::size;
  const auto [rarest, commonest] = std::ranges::minmax(cipher.counts());
  const std::uint64_t total = cipher.total();
  return statistical(
      {.name = "distribution",
       .value = std::max(share(commonest, total) - even, even - share(rarest, total)),
       .expected = 0,
       .p_value = smallest_of_p(std::min(two_sided_binomial_p(rarest, total, even),
                                         two_sided_binomial_p(commonest, total, even)),
                                Histogram::size),
       .detail = "The farthest that any encrypted byte value's probability lies from 1/256.",
       .figures = {byte_plot("distribution", "Distribution of the encrypted bytes", "Probability",
                             "encrypted", cipher, static_cast<double>(total))}});
}

// A dot at (byte, next byte), for few enough pairs that random ones leave gaps.
Bytes recurrence_png(ByteView bytes) {
  constexpr std::size_t dots = 32'768;
  Picture plot{Histogram::size, Histogram::size};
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
       .expected = Histogram::size - 1,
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
    std::array<std::uint8_t, side * side> samples{};
    for (std::size_t at = 0; at < samples.size(); ++at) {
      samples[at] = picture.samples[picture.index(tile % across * side + at % side,
                                                  tile / across * side + at / side) +
                                    i % picture.channels];
    }
    entropies[i] = Histogram(samples).entropy();
  }
  return entropies;
}

Check block_entropy(const Picture& plain, const Picture& cipher) {
  // Of the entropy of 256 random bytes, from the multinomial distribution.
  constexpr double ideal_mean = 7.174966;
  constexpr double ideal_deviation = 0.052438;
  const std::vector<double> entropies = tile_entropies(cipher);
  const auto count = static_cast<double>(entropies.size());
  const double mean = std::reduce(entropies.begin(), entropies.end()) / count;
  return statistical(
      {.name = "block-entropy",
       .value = mean,
       .expected = ideal_mean,
       .p_value = normal_p((mean - ideal_mean) / ideal_deviation * std::sqrt(count)),
       .detail = fmt::format("Mean entropy, in bits per byte, of {} tiles of 16 by 16 pixels. Even "
                             "random tiles stay below 8, since some of their 256 bytes coincide.",
                             entropies.size()),
       .figures = {report::Plot{.name = "block-entropy",
                                .title = "Entropy of 16 by 16 tiles",
                                .kind = report::Plot::Kind::scatter,
                                .x = {.label = "Tile", .least = 0, .most = count},
                                .y = {.label = "Entropy (bits per byte)", .least = 0, .most = 8},
                                .series = {series_of("plain", tile_entropies(plain)),
                                           series_of("encrypted", entropies)}}}});
}

Check adjacent(const Neighbour& neighbour, const Picture& plain, const Picture& cipher) {
  const Correlation found = correlation_with(neighbour, cipher);
  // Constant ciphertext has no coefficient, and is as far from random as can be.
  const double z = found.coefficient().value_or(1) * std::sqrt(static_cast<double>(found.pairs()));
  return statistical(
      {.name = fmt::format("{}-correlation", neighbour.direction),
       .value = found.coefficient(),
       .expected = 0,
       .p_value = normal_p(z),
       .detail = fmt::format("Between all {} neighbours in the encrypted picture. In the plain one "
                             "it is {}.",
                             neighbour.direction,
                             number(or_nan(correlation_with(neighbour, plain).coefficient())))});
}

}  // namespace

std::vector<Check> picture_checks(const Subject& subject, const Picture& plain) {
  const Picture cipher = encrypted(subject, plain);
  const Histogram counts(cipher.samples);
  std::vector<Check> checks{histogram(plain, counts), distribution(counts),
                            recurrence(plain.samples, cipher.samples),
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
