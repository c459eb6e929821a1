#include "coordinator/analysis/audit/bias_curve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/cipher/variants.hpp"
#include "coordinator/analysis/audit/diffusion_checks.hpp"

namespace counterchain::audit {
namespace {

// Of one cipher with one size of key.
struct BiasCurve {
  std::string cipher;
  unsigned usual_rounds = 0;
  double noise_floor = 0;
  std::map<unsigned, const Check*> by_rounds{};
};

std::vector<BiasCurve> bias_curves(std::span<const Audit> audits) {
  std::vector<BiasCurve> curves;
  for (const Audit& audit : audits) {
    const Cipher& cipher = audit.subject.scheme.cipher();
    if (const std::optional<Variant> variant = variant_of(cipher)) {
      const std::string name = variant->with_usual_rounds().name();
      auto curve = std::ranges::find(curves, name, &BiasCurve::cipher);
      if (curve == curves.end()) {
        curve = curves.insert(curve, {name, variant->key->rounds, avalanche_noise_floor(cipher)});
      }
      // The check is of the cipher alone, so every mode gives the same.
      curve->by_rounds[variant->rounds] = &audit.avalanche();
    }
  }
  return curves;
}

std::string reading_of(const BiasCurve& curve) {
  const auto& points = curve.by_rounds;
  const auto last_biased = std::find_if(points.rbegin(), points.rend(), [](const auto& point) {
    return point.second->grade == Grade::fail;
  });
  const std::string subject =
      fmt::format("The bias of {}, which usually has {} rounds,", curve.cipher, curve.usual_rounds);
  if (last_biased == points.rend()) {
    return fmt::format("{} is under the noise floor even with {}.", subject, points.begin()->first);
  }
  const std::string shown =
      fmt::format("{} with {}", figure(last_biased->second->value), last_biased->first);
  return last_biased == points.rbegin()
             ? fmt::format("{} is still {}.", subject, shown)
             : fmt::format("{} is {}, and under the noise floor with {}.", subject, shown,
                           last_biased.base()->first);
}

}  // namespace

std::optional<report::Plot> bias_plot(std::span<const Audit> audits) {
  const std::vector<BiasCurve> curves = bias_curves(audits);
  if (curves.empty() || (curves.size() == 1 && curves.front().by_rounds.size() == 1)) {
    return std::nullopt;
  }
  report::Plot plot{
      .name = "bias-by-rounds",
      .title = "Worst avalanche bias against the rounds",
      .x = {"rounds"},
      .y = {.label = "worst bias", .logarithmic = true, .least = 0.005, .most = 0.6},
      .notes = {"Under the noise floor a bias cannot be seen, which proves nothing."}};
  std::set<unsigned> counts;
  // It differs with the size of a block.
  std::set<double> floors;
  for (const BiasCurve& curve : curves) {
    report::Series& series = plot.series.emplace_back(report::Series{curve.cipher});
    for (const auto& [rounds, check] : curve.by_rounds) {
      series.points.push_back({static_cast<double>(rounds), check->value.value_or(NAN)});
      counts.insert(rounds);
    }
    floors.insert(curve.noise_floor);
  }
  for (const unsigned rounds : counts) {
    plot.x.ticks.push_back({static_cast<double>(rounds), std::to_string(rounds)});
  }
  const double left = *counts.begin() - 0.5;
  const double right = *counts.rbegin() + 0.5;
  plot.x.least = left;
  plot.x.most = right;
  for (const double height : floors) {
    plot.series.push_back({.name = "noise floor, " + report::number(height),
                           .points = {{left, height}, {right, height}},
                           .dashed = true,
                           .colour = report::grey});
  }
  return plot;
}

std::vector<report::Finding> bias_findings(std::span<const Audit> audits) {
  std::vector<report::Finding> findings;
  for (const BiasCurve& curve : bias_curves(audits)) {
    if (curve.by_rounds.size() > 1) {
      findings.push_back({"avalanche", reading_of(curve)});
    }
  }
  return findings;
}

}  // namespace counterchain::audit
