#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "coordinator/research/report/latex_text.hpp"
#include "coordinator/research/report/plot.hpp"
#include "coordinator/research/report/table.hpp"

namespace counterchain::report {
namespace {

// Widths are in the ems of ems_of(). Computer Modern's letters are narrower by this much.
constexpr double latex_ems_per_em = 0.9;
// Of the two-column article class, at \footnotesize.
constexpr double column_width = 30;
constexpr double page_width = 63;
constexpr double column_gap = 1.1;
constexpr std::size_t lines_per_float = 48;

struct Column {
  bool numeric = false;
  // With every line break taken, and with none.
  double least = 1;
  double most = 1;
  double width = 0;
};

std::string_view cell_of(const Row& row, std::size_t column) {
  return column < row.size() ? row[column] : std::string_view();
}

double widest_word(std::string_view text) {
  // latex_text() lets longer ones break.
  constexpr double most = 16;
  double widest = 0;
  for (const std::string_view word : split(text, ' ')) {
    widest = std::max(widest, ems_of(word));
  }
  return std::min(widest, most);
}

Column measured(const Table& table, std::size_t index) {
  // Shorter cells read better on one line.
  constexpr double short_cell = 8;
  Column column{.numeric = table.is_numeric(index)};
  column.least = std::max(column.least, widest_word(table.header[index]));
  column.most = std::max(column.most, ems_of(table.header[index]));
  for (const Row& row : table.rows) {
    const std::string_view cell = cell_of(row, index);
    const double whole = ems_of(cell);
    column.least = std::max(
        {column.least, widest_word(cell), column.numeric ? whole : std::min(whole, short_cell)});
    column.most = std::max(column.most, whole);
  }
  return column;
}

double total(const std::vector<Column>& columns, double Column::* width) {
  double sum = 0;
  for (const Column& column : columns) {
    sum += column.*width + column_gap;
  }
  return sum;
}

// Each column gets the same share of what it could use beyond its least.
void share_out(double width, std::vector<Column>& columns) {
  const double least = total(columns, &Column::least);
  const double wanted = total(columns, &Column::most) - least;
  const double share = wanted > 0 ? std::clamp((width - least) / wanted, 0.0, 1.0) : 1;
  for (Column& column : columns) {
    column.width = column.least + share * (column.most - column.least);
  }
}

bool wraps(const Column& column) { return column.width + 0.01 < column.most; }

std::size_t height_of(const Row& row, const std::vector<Column>& columns) {
  std::size_t lines = 1;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    lines = std::max(lines, lines_within(cell_of(row, i), columns[i].width + 0.01).size());
  }
  return lines;
}

// Whether it fits one of the page's two columns without much wrapping.
bool is_narrow(const Table& table, std::vector<Column> columns) {
  share_out(column_width, columns);
  return total(columns, &Column::width) <= column_width + 0.01 &&
         std::ranges::all_of(table.rows,
                             [&](const Row& row) { return height_of(row, columns) <= 2; });
}

std::string specification(const std::vector<Column>& columns) {
  std::string text;
  for (const Column& column : columns) {
    if (wraps(column)) {
      text += fmt::format(R"(>{{\ragged{}\arraybackslash}}p{{{:.1f}em}})",
                          column.numeric ? "left" : "right", latex_ems_per_em * column.width);
    } else {
      text += column.numeric ? "r" : "l";
    }
  }
  return text.empty() ? "l" : text;
}

std::string row_latex(const Row& row, const std::vector<Column>& columns) {
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string_view cell = cell_of(row, i);
    const bool negative = columns[i].numeric && cell.size() > 1 && cell[0] == '-';
    cells.push_back(negative ? "$-$" + latex_text(cell.substr(1)) : latex_text(cell));
  }
  return fmt::format("{} \\\\\n", fmt::join(cells, " & "));
}

// A float cannot break across pages, so each gets the rows that fit on one.
std::vector<std::string> bodies_of(const Table& table, const std::vector<Column>& columns,
                                   double width) {
  const std::size_t heading =
      lines_within(table.title, 0.8 * width).size() + height_of(table.header, columns);
  std::vector<std::string> bodies(1);
  std::size_t lines = heading;
  for (const Row& row : table.rows) {
    const std::size_t height = height_of(row, columns);
    if (lines + height > lines_per_float && !bodies.back().empty()) {
      bodies.emplace_back();
      lines = heading;
    }
    bodies.back() += row_latex(row, columns);
    lines += height;
  }
  return bodies;
}

// The box shrinks a table that is too wide even when wrapped, as with very many columns.
constexpr std::string_view float_format = R"(\begin{{{0}}}[tp]
{6}\centering
\caption{{{1}}}{2}
\smallskip\footnotesize\setlength{{\tabcolsep}}{{0.5em}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{3}}}
\toprule
{4}\midrule
{5}\bottomrule
\end{{tabular}}}}
\end{{{0}}}
)";

}  // namespace

std::string as_latex(const Table& table) {
  std::vector<Column> columns;
  columns.reserve(table.header.size());
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    columns.push_back(measured(table, i));
  }
  const bool narrow = is_narrow(table, columns);
  const double width = narrow ? column_width : page_width;
  share_out(width, columns);

  std::string latex = "% Needs \\usepackage{array,booktabs,graphicx}.\n";
  const std::vector<std::string> bodies = bodies_of(table, columns, width);
  for (std::size_t part = 0; part < bodies.size(); ++part) {
    // LaTeX can hold back only so many floats.
    constexpr std::size_t most_waiting = 12;
    if (part > 0 && part % most_waiting == 0) {
      latex += "\\clearpage\n";
    }
    const std::string count =
        bodies.size() > 1 ? fmt::format(" (part {} of {})", part + 1, bodies.size()) : "";
    const std::string label = part == 0 && !table.name.empty()
                                  ? fmt::format("\\label{{tab:{}}}", file_stem(table.name))
                                  : "";
    const std::string caption = latex_text(table.title + count);
    const std::string header = row_latex(table.header, columns);
    latex += fmt::format(float_format, narrow ? "table" : "table*", caption, label,
                         specification(columns), header, bodies[part],
                         latex_stand_ins(fmt::format("{}{}{}", caption, header, bodies[part])));
  }
  return latex;
}

}  // namespace counterchain::report
