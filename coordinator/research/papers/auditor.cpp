#include "coordinator/research/papers/auditor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/base/host.hpp"
#include "coordinator/research/papers/wording.hpp"

namespace counterchain {
namespace {

using audit::Check;

bool goes_by(const Check& check, std::string_view name) {
  return check.name == name || (name == "nist" && check.name.starts_with("nist-"));
}

// Every name must have had a say for it to be confirmed.
Finding finding_of(std::vector<Check> checks, const std::vector<std::string>& names,
                   const Bounds& bounds) {
  std::erase_if(checks, [&](const Check& check) {
    return check.is_only_a_figure ||
           (bounds.any() ? !check.value : check.grade == Grade::not_applicable);
  });
  if (std::ranges::any_of(checks, [&](const Check& check) {
        return bounds.any() ? bounds.margin_of(*check.value) < 0 : check.grade != Grade::pass;
      })) {
    return Finding::refuted;
  }
  const auto had_a_say = [&](const std::string& name) {
    return std::ranges::any_of(checks, [&](const Check& check) { return goes_by(check, name); });
  };
  return std::ranges::all_of(names, had_a_say) ? Finding::confirmed : Finding::not_testable;
}

// Such as "fails the check avalanche (0.4979)". A claim's bounds replace the checks' grades.
std::string results_of(const std::vector<Check>& checks, const Bounds& bounds) {
  constexpr std::size_t most_listed = 4;
  std::map<std::string_view, std::vector<std::string>> by_verb;
  for (const Check& check : checks) {
    const bool graded = !bounds.any() && check.grade != Grade::not_applicable;
    const char* by_grade = check.grade == Grade::pass ? "passes" : "fails";
    const char* otherwise = check.value ? "is measured by" : "has no result in";
    by_verb[graded ? by_grade : otherwise].push_back(
        check.name + (check.value ? " (" + audit::figure(check.value) + ")" : ""));
  }
  std::vector<std::string> parts;
  parts.reserve(by_verb.size());
  for (const auto& [verb, names] : by_verb) {
    parts.push_back(
        names.size() > most_listed && verb != "fails"
            ? fmt::format("{} {} of the {} checks", verb, names.size(), checks.size())
            : fmt::format("{} the check{} {}", verb, names.size() == 1 ? "" : "s", listed(names)));
  }
  return listed(parts);
}

// Of the only check, or else of the first few that fail.
std::string details_of(const std::vector<Check>& checks) {
  constexpr std::size_t most_explained = 2;
  std::vector<std::string_view> details;
  for (const Check& check : checks) {
    if (checks.size() == 1 || (check.grade == Grade::fail && details.size() < most_explained)) {
      details.emplace_back(check.detail);
    }
  }
  return joined_by(" ", details);
}

}  // namespace

Auditor::Audited& Auditor::audited(const SchemeNames& names) {
  const Scheme scheme(names);
  const auto known = std::ranges::find_if(audited_, [&](const Audited& each) {
    const Scheme& other = each.subject.scheme;
    return other.description() == scheme.description() && other.processes() == scheme.processes();
  });
  return known != audited_.end()
             ? *known
             : audited_.emplace_back(Audited{{scheme, settings_.seed, default_threads()}});
}

std::vector<Check> Auditor::checks_named(const std::string& name, Audited& of) const {
  const auto is_meant = [&](const Check& check) { return goes_by(check, name); };
  if (std::ranges::none_of(of.made, is_meant)) {
    std::ranges::move(checks_with(name, of.subject, settings_), std::back_inserter(of.made));
  }
  std::vector<Check> found;
  std::ranges::copy_if(of.made, std::back_inserter(found), is_meant);
  return found;
}

std::vector<Check> Auditor::cite(const SchemeNames& names, const std::vector<std::string>& checks) {
  Audited& of = audited(names);
  std::vector<Check> found;
  for (const std::string& name : checks) {
    std::ranges::move(checks_named(name, of), std::back_inserter(found));
  }
  for (const Check& check : found) {
    if (std::ranges::count(of.cited, check.name, &Check::name) == 0) {
      of.cited.push_back(check);
    }
  }
  return found;
}

Claim Auditor::judge(Claim claim, const AuditTest& test) {
  const std::vector<Check> checks = cite(test.scheme, test.checks);
  const auto results_for = [&](const SchemeNames& other) {
    return fmt::format("For comparison, {} {}.", Scheme(other).description(),
                       results_of(cite(other, test.checks), claim.bounds));
  };
  claim.finding = finding_of(checks, test.checks, claim.bounds);
  claim.observed = fmt::format("It {}.", results_of(checks, claim.bounds));
  claim.rule =
      fmt::format("It holds if {} {} in the audit's {}.", Scheme(test.scheme).description(),
                  claim.bounds.any() ? "has a value of " + claim.bounds.text("") : "fails nothing",
                  listed(test.checks));
  if (!claim.bounds.any() &&
      std::ranges::any_of(checks, [](const Check& check) { return check.p_value.has_value(); })) {
    claim.rule += fmt::format(" A p-value below {} fails.", audit::level);
  }
  if (const std::optional<double> value = checks.front().value; value && checks.size() == 1) {
    claim.estimate = {*value, *value, *value};
    if (claim.bounds.any()) {
      claim.observed =
          fmt::format("The check {} gives {}.", checks.front().name, audit::figure(value));
      claim.brief = "measured: " + audit::figure(value);
    }
  }
  if (test.against) {
    claim.observed += " " + results_for(*test.against);
    claim.rule += fmt::format(
        " Also, {} must not. If the two fare alike, or one is not graded, "
        "it is not testable.",
        Scheme(*test.against).description());
    const Finding of_other =
        finding_of(cite(*test.against, test.checks), test.checks, claim.bounds);
    if (of_other == claim.finding || of_other == Finding::not_testable) {
      claim.finding = Finding::not_testable;
    }
  } else {
    claim.observed = joined_by(" ", {claim.observed, details_of(checks)});
  }
  for (const SchemeNames& other : test.beside) {
    claim.asides = joined_by(" ", {claim.asides, results_for(other)});
  }
  return claim;
}

std::vector<report::Block> Auditor::cited_tables(std::string_view paper) const {
  std::vector<report::Block> blocks;
  std::set<const Cipher*> compared;
  for (const Audited& each : audited_) {
    if (!each.cited.empty()) {
      const std::string scheme = each.subject.scheme.description();
      report::Table table = audit::explained_table("The checks of " + scheme, each.cited);
      table.name = fmt::format("{}-checks-{}", paper, scheme);
      blocks.emplace_back(report::Details{table});
    }
    if (std::ranges::count(each.cited, "tamper-detection", &Check::name) != 0 &&
        compared.insert(&each.subject.scheme.cipher()).second) {
      blocks.emplace_back(report::Details{audit::compare_modes(each.subject)});
      blocks.emplace_back(report::Aside{"What its columns mean", {std::string(audit::modes_key)}});
    }
  }
  return blocks;
}

std::vector<report::Image> Auditor::new_pictures_of(const Check& check) {
  std::vector<report::Image> images;
  for (const report::Block& figure : check.figures) {
    if (const auto* gallery = std::get_if<report::Gallery>(&figure)) {
      for (const report::Image& image : gallery->images) {
        if (std::ranges::count(pictured_, image.png) == 0) {
          pictured_.push_back(images.emplace_back(image).png);
        }
      }
    }
  }
  return images;
}

report::Gallery Auditor::cited_pictures() {
  report::Gallery pictures;
  for (const Audited& each : audited_) {
    for (const Check& check : each.cited) {
      std::ranges::move(new_pictures_of(check), std::back_inserter(pictures.images));
    }
  }
  return pictures;
}

}  // namespace counterchain
