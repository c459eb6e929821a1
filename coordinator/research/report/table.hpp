#pragma once

#include <string>
#include <vector>

#include "common/base/letters.hpp"

namespace counterchain::report {

using Row = std::vector<std::string>;

struct Table {
  std::string title;
  Row header;
  std::vector<Row> rows{};
  // Names its files. By default the title does.
  std::string name{};

  // Such a column is set flush right.
  bool is_numeric(std::size_t column) const;
};

// For a terminal. Long cells wrap.
std::string as_text(const Table& table);

// The header and the rows, without the title.
std::string as_csv(const Table& table);

// Floats to \input into a two-column article: one, or several if the table is long.
std::string as_latex(const Table& table);

// Breaks prose into lines for a terminal, each after that many spaces.
std::string wrapped(std::string_view text, std::size_t indent = 0);

// One RFC 4180 record. Text that a spreadsheet would take for a formula gets a leading apostrophe.
std::string csv_line(const Row& fields);

// That many significant digits, with no exponent unless it is very small. NaN is a dash.
std::string number(double value, int digits = 3);

// In ems: an estimate for DejaVu Sans, the widest font that is likely to be used.
double ems_of(std::string_view text);

// Lines of at most that many ems, broken between words where possible. None for an empty text.
std::vector<std::string> lines_within(std::string_view text, double ems);

}  // namespace counterchain::report
