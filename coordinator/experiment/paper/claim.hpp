#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/experiment/measure/configuration.hpp"
#include "coordinator/experiment/measure/estimate.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {

enum class Finding { confirmed, conditional, refuted, inconclusive, fitted, not_testable };

inline constexpr std::array all_findings{Finding::confirmed, Finding::conditional,
                                         Finding::refuted,   Finding::inconclusive,
                                         Finding::fitted,    Finding::not_testable};

std::string_view name_of(Finding finding);

// What a figure must meet.
struct Bounds {
  std::optional<double> least{};
  std::optional<double> most{};

  static Bounds around(double value, const Figure& figure) {
    return {value - figure.tolerance_at(value), value + figure.tolerance_at(value)};
  }

  bool any() const { return least || most; }
  // Confirmed if the whole interval is within them, refuted if none of it is.
  Finding finding_for(const Estimate& estimate) const;
  // How far inside them the value is. Negative if it is outside.
  double margin_of(double value) const;
  // Such as "at least 84%".
  std::string text(std::string_view suffix) const;
};

// Something that a paper says, and what this run makes of it.
struct Claim {
  // A sentence, without its full stop.
  std::string claim{};
  // The paper's figure or words, and ours.
  std::string reported{};
  std::string observed{};
  // Ours in other metrics and on other hardware, which decide nothing.
  std::string asides{};
  // How the finding follows from what was observed, and the paper's words behind that.
  std::string rule{};
  std::string source{};
  // "measured", "simulated", or "argument" if reasoning or counting settles it.
  std::string timing = "measured";
  Finding finding = Finding::not_testable;
  std::optional<Estimate> estimate{};
  Bounds bounds{};
  // How ours lies to the paper's figure: "matches", "above", "below" or "unclear". Or empty.
  std::string agreement{};
  // On which hardware it holds, if that matters. This and the note are whole sentences.
  std::string condition{};
  std::string note{};
  // The finding rests on workers that behaved as slower machines.
  bool emulated = false;

  std::string whole_observation() const { return joined_by("; ", {observed, asides}); }
  std::string whole_note() const { return joined_by(" ", {condition, note}); }
};

// An entry of claims.json.
Json json_of(const Claim& claim, std::string_view paper);

}  // namespace counterchain
