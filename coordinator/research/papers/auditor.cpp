#include <fmt/format.h>

#include <algorithm>

#include "common/base/host.hpp"
#include "coordinator/research/papers/judge.hpp"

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
    return bounds.any() ? !check.value : check.grade == Grade::not_applicable;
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

std::string results_of(const std::vector<Check>& checks) {
  constexpr std::size_t most_listed = 4;
  std::vector<std::string> listed;
  for (const Check& check : checks) {
    if (checks.size() <= most_listed || check.grade == Grade::fail) {
      listed.push_back(fmt::format(
          "{}{}{}", check.name, check.value ? " = " + audit::figure(check.value) : "",
          check.grade == Grade::not_applicable ? "" : fmt::format(" ({})", name_of(check.grade))));
    }
  }
  if (checks.size() > most_listed) {
    listed.insert(listed.begin(),
                  fmt::format("{} of {} checks pass and {} fail",
                              std::ranges::count(checks, Grade::pass, &Check::grade), checks.size(),
                              listed.size()));
  }
  return fmt::format("{}", fmt::join(listed, ", "));
}

}  // namespace

std::vector<Check> Auditor::cite(const SchemeNames& names, const std::vector<std::string>& checks) {
  const Scheme scheme(names);
  const auto known = std::ranges::find_if(audited_, [&](const Audited& each) {
    const Scheme& other = each.subject.scheme;
    return other.description() == scheme.description() && other.processes() == scheme.processes();
  });
  Audited& audited =
      known != audited_.end()
          ? *known
          : audited_.emplace_back(Audited{{scheme, settings_.seed, default_threads()}});
  std::vector<Check> found;
  for (const std::string& name : checks) {
    const auto is_meant = [&](const Check& check) { return goes_by(check, name); };
    if (std::ranges::none_of(audited.made, is_meant)) {
      std::ranges::move(checks_with(name, audited.subject, settings_),
                        std::back_inserter(audited.made));
    }
    std::ranges::copy_if(audited.made, std::back_inserter(found), is_meant);
  }
  for (const Check& check : found) {
    if (std::ranges::count(audited.cited, check.name, &Check::name) == 0) {
      audited.cited.push_back(check);
    }
  }
  return found;
}

Claim Auditor::judge(Claim claim, const AuditTest& test) {
  const std::vector<Check> checks = cite(test.scheme, test.checks);
  claim.finding = finding_of(checks, test.checks, claim.bounds);
  claim.observed = results_of(checks);
  claim.rule =
      fmt::format("holds if {} {} in the audit's {}", Scheme(test.scheme).description(),
                  claim.bounds.any() ? "has a value of " + claim.bounds.text("") : "fails nothing",
                  fmt::join(test.checks, ", "));
  if (std::ranges::any_of(checks, [](const Check& check) { return check.p_value.has_value(); })) {
    claim.rule += fmt::format(", where a p-value below {} fails", audit::level);
  }
  if (const std::optional<double> value = checks.front().value; value && checks.size() == 1) {
    claim.estimate = {*value, *value, *value};
  }
  if (test.against) {
    const std::vector<Check> others = cite(*test.against, test.checks);
    const std::string other = Scheme(*test.against).description();
    claim.observed += fmt::format("; for {}, {}", other, results_of(others));
    claim.rule += fmt::format(
        ", and {} does not; if the two fare alike, or one is not graded, it is not testable",
        other);
    const Finding of_other = finding_of(others, test.checks, claim.bounds);
    if (of_other == claim.finding || of_other == Finding::not_testable) {
      claim.finding = Finding::not_testable;
    }
  } else if (checks.size() == 1 && checks.front().detail.ends_with('.')) {
    claim.observed = (claim.estimate ? claim.observed + ". " : "") + checks.front().detail;
    claim.observed.pop_back();
  }
  for (const SchemeNames& other : test.beside) {
    claim.asides += fmt::format("{}for {}, {}", claim.asides.empty() ? "" : "; ",
                                Scheme(other).description(), results_of(cite(other, test.checks)));
  }
  return claim;
}

std::vector<report::Block> Auditor::evidence(std::string_view paper) const {
  std::vector<report::Block> blocks;
  report::Gallery pictures;
  const auto add = [&](const report::Block& figure) {
    if (const auto* gallery = std::get_if<report::Gallery>(&figure)) {
      std::ranges::copy_if(
          gallery->images, std::back_inserter(pictures.images), [&](const report::Image& image) {
            return std::ranges::count(pictures.images, image.caption, &report::Image::caption) == 0;
          });
    } else if (!std::holds_alternative<report::Plot>(figure)) {
      // A plot names no scheme. The audit's own report has them.
      blocks.push_back(figure);
    }
  };
  for (const Audited& audited : audited_) {
    const std::string scheme = audited.subject.scheme.description();
    report::Table table = audit::explained_table("The checks of " + scheme, audited.cited);
    table.name = fmt::format("{}-checks-{}", paper, scheme);
    blocks.emplace_back(report::Details{table});
    for (const Check& check : audited.cited) {
      std::ranges::for_each(check.figures, add);
    }
  }
  if (!pictures.images.empty()) {
    blocks.emplace_back(pictures);
  }
  return blocks;
}

}  // namespace counterchain
