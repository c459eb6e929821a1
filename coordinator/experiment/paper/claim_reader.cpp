#include "coordinator/experiment/paper/claim_reader.hpp"

#include <fmt/core.h>

#include "coordinator/experiment/security/catalog.hpp"

namespace counterchain {
namespace {

void allow_beside_the_words(const JsonField& object, std::vector<std::string_view> keys) {
  keys.insert(keys.begin(), {"claim", "reported", "source", "note"});
  object.allow_only(keys);
}

Bounds bounds_in(const JsonField& object) {
  const Bounds bounds{object.number_if_any("least"), object.number_if_any("most")};
  if (bounds.least && bounds.most && *bounds.least > *bounds.most) {
    object.refuse("`least` is more than `most`");
  }
  return bounds;
}

Bounds bounds_around(double value, SpeedTest::Rule rule, const Figure& figure) {
  const double tolerance = figure.tolerance_at(value);
  Bounds bounds;
  if (rule == SpeedTest::Rule::fitted) {
    return bounds;
  }
  if (rule == SpeedTest::Rule::matches || figure.more_is_better) {
    bounds.least = value - tolerance;
  }
  if (rule == SpeedTest::Rule::matches || !figure.more_is_better) {
    bounds.most = value + tolerance;
  }
  return bounds;
}

SpeedTest speed_test_in(const JsonField& object, const Comparison& comparison, Claim& claim) {
  SpeedTest test{.comparison = comparison,
                 .metric = metric_in(object.at("time")),
                 .each = object.flag("each"),
                 .value = object.number_if_any("value"),
                 .crossover = object.number_if_any("crossover")};
  claim.bounds = bounds_in(object);
  if (const std::optional<JsonField> rule = object.find("rule")) {
    const auto named =
        static_cast<SpeedTest::Rule>(rule->among({"matches", "at least as good", "fitted"}));
    if (claim.bounds.any()) {
      rule->refuse("give either a `rule`, or `least` and `most`");
    }
    test.rule = named;
    claim.bounds = bounds_around(object.at("value").number(), named, *comparison.figure);
  } else if (test.value && !claim.bounds.any()) {
    object.refuse("a `value` needs a `rule`, or `least` or `most`",
                  "to show a figure without judging it, put it in `reported`");
  }
  if (claim.reported.empty() && test.value) {
    claim.reported = fmt::format("{:g}{}", *test.value, comparison.figure->suffix);
  }
  return test;
}

AuditTest audit_test_in(const JsonField& object, Claim& claim) {
  allow_beside_the_words(object, {"scheme", "checks", "against", "beside", "least", "most"});
  AuditTest test{scheme_in(object.at("scheme")), {}};
  const std::vector<std::string_view> names = check_names();
  for (const JsonField& name : object.items("checks", names.size())) {
    test.checks.emplace_back(names[name.among(names)]);
    if (test.checks.back() == "logistic-paper-range" && test.scheme.block_keys != "logistic") {
      name.refuse("that check needs a scheme with logistic block keys");
    }
  }
  if (test.checks.empty()) {
    object.at("checks").refuse("it names no check");
  }
  if (const std::optional<JsonField> against = object.find("against")) {
    test.against = scheme_in(*against);
  }
  constexpr std::size_t most_beside = 16;
  for (const JsonField& other : object.items("beside", most_beside)) {
    test.beside.push_back(scheme_in(other));
  }
  claim.bounds = bounds_in(object);
  return test;
}

void read_argument(const JsonField& object, Claim& claim) {
  allow_beside_the_words(object, {"argument", "finding", "observed"});
  constexpr std::array possible{Finding::confirmed, Finding::refuted, Finding::not_testable};
  claim.finding = possible.at(object.at("finding").among(
      {name_of(possible[0]), name_of(possible[1]), name_of(possible[2])}));
  claim.rule = object.at("argument").text();
  claim.observed = object.find("observed") ? object.text("observed") : "settled by argument";
  claim.timing = "argument";
}

}  // namespace

Assertion read_claim(const JsonField& object, const SelectionReader& reader, const Selection& usual,
                     const std::set<Configuration>& studied) {
  Assertion assertion{{.reported = object.text("reported"),
                       .source = object.text("source"),
                       .note = object.text("note")}};
  Claim& claim = assertion.claim;
  if (object.find("checks") || object.find("scheme")) {
    assertion.test = audit_test_in(object, claim);
  } else if (object.find("argument") || object.find("finding")) {
    read_argument(object, claim);
  } else {
    allow_beside_the_words(object, {"at", "against", "rivals", "figure", "time", "each", "value",
                                    "rule", "least", "most", "crossover"});
    object.require("figure");
    const SpeedTest test = speed_test_in(object, reader.comparison(object, {usual}), claim);
    check_comparison(test.comparison, test.metric, object, studied);
    assertion.test = test;
  }
  claim.claim = object.at("claim").text();
  claim.reported = claim.reported.empty() ? "no figure" : claim.reported;
  return assertion;
}

}  // namespace counterchain
