#include <fmt/format.h>

#include <algorithm>

#include "coordinator/research/papers/auditor.hpp"
#include "coordinator/research/papers/scheme_traits.hpp"

namespace counterchain {
namespace {

// What the audit calls whatever is of the plaintext, and so the same for every scheme.
constexpr std::string_view of_plaintext = "plain";

// Adds a check's plots, of the scheme in that column, to the plot of all the schemes.
void overlay(const audit::Check& check, const AuditExhibit& exhibit, std::size_t column,
             report::Plot& all) {
  for (const report::Block& figure : check.figures) {
    const auto* plot = std::get_if<report::Plot>(&figure);
    if (plot == nullptr) {
      continue;
    }
    const bool has_bars = plot->kind == report::Plot::Kind::bars;
    if (all.series.empty()) {
      // Bars would hide each other.
      all.kind = has_bars ? report::Plot::Kind::scatter : plot->kind;
      all.x = plot->x;
      all.y = plot->y;
    }
    all.y.least = std::min(all.y.least, plot->y.least);
    all.y.most = std::max(all.y.most, plot->y.most);
    for (const report::Series& series : plot->series) {
      if (series.name != of_plaintext) {
        all.series.push_back(
            {.name = exhibit.columns[column].label, .points = series.points, .colour = column});
      } else if (column == 0) {
        all.series.push_back(
            {.name = series.name, .points = series.points, .colour = exhibit.columns.size()});
        // A plain picture's commonest bytes dwarf all the rest.
        all.y.logarithmic = has_bars;
      }
    }
  }
}

}  // namespace

AuditRendering Auditor::render(const AuditExhibit& exhibit, std::string_view paper) {
  AuditRendering rendering{
      {.title = exhibit.title,
       .header = {"subject", "our measure", "source"},
       .name = fmt::format(
           "{}-{}", paper,
           exhibit.name.empty() ? report::stem_from_title(exhibit.title) : exhibit.name)}};
  report::Table& table = rendering.table;
  std::ranges::transform(exhibit.columns, std::back_inserter(table.header),
                         &AuditExhibit::Column::label);
  for (const AuditExhibit::Row& row : exhibit.rows) {
    report::Row& cells = table.rows.emplace_back(report::Row{row.title, row.measure, "here"});
    report::Plot plot{.name = fmt::format("{}-{}", paper, row.plot), .title = row.title};
    const auto trait = std::ranges::find(scheme_traits(), row.check, &SchemeTrait::name);
    for (std::size_t column = 0; column < exhibit.columns.size(); ++column) {
      const auto& [label, scheme] = exhibit.columns[column];
      if (trait != scheme_traits().end()) {
        cells.push_back(trait->of(Scheme(scheme)));
        continue;
      }
      const audit::Check check = checks_named(row.check, audited(scheme)).front();
      cells.push_back(audit::figure(check.value));
      if (row.plot.empty()) {
        continue;
      }
      overlay(check, exhibit, column, plot);
      for (report::Image& image : new_pictures_of(check)) {
        image.caption = fmt::format(
            "{}: {}", row.title,
            image.caption.ends_with(of_plaintext) ? of_plaintext : std::string_view(label));
        rendering.pictures.images.push_back(image);
      }
    }
    if (!row.printed.empty()) {
      std::ranges::copy(row.printed,
                        std::back_inserter(table.rows.emplace_back(report::Row{"", "", "paper"})));
    }
    if (!plot.series.empty()) {
      rendering.plots.push_back(plot);
    }
  }
  return rendering;
}

}  // namespace counterchain
