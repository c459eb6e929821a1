#include "coordinator/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"

namespace counterchain::report {
namespace {

constexpr std::size_t widest_cell = 48;
constexpr std::size_t widest_prose = 100;

std::size_t width_of(std::string_view text) { return letters_of(text).size(); }

std::vector<std::string> lines_of(std::string_view text, std::size_t width) {
  const std::string plain = plain_text(text);
  std::vector<std::string> lines(1);
  for (const std::string_view word : split(plain, ' ')) {
    if (lines.back().empty()) {
      lines.back() = word;
    } else if (width_of(lines.back()) + 1 + width_of(word) > width) {
      lines.emplace_back(word);
    } else {
      lines.back() += fmt::format(" {}", word);
    }
  }
  return lines;
}

struct TextColumn {
  std::size_t width = 0;
  bool numeric = false;
};

std::string row_text(const Row& row, const std::vector<TextColumn>& columns) {
  std::vector<std::vector<std::string>> cells;
  std::size_t height = 1;
  for (const std::string& cell : row) {
    cells.push_back(lines_of(cell, widest_cell));
    height = std::max(height, cells.back().size());
  }
  std::string text;
  for (std::size_t line = 0; line < height; ++line) {
    for (std::size_t i = 0; i < std::min(cells.size(), columns.size()); ++i) {
      const std::string part = line < cells[i].size() ? cells[i][line] : "";
      const std::string padding(columns[i].width - width_of(part), ' ');
      text += (columns[i].numeric ? padding + part : part + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

bool Table::is_numeric(std::size_t column) const {
  return std::ranges::all_of(rows, [&](const Row& row) {
    constexpr std::size_t longest_figure = 26;
    return column >= row.size() || row[column].empty() ||
           (row[column].find_first_of("0123456789-") == 0 && row[column].size() <= longest_figure);
  });
}

std::string as_text(const Table& table) {
  std::vector<TextColumn> columns;
  Row rules;
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    TextColumn column{.numeric = table.is_numeric(i)};
    const auto widen_for = [&](const Row& row) {
      for (const std::string& line : lines_of(i < row.size() ? row[i] : "", widest_cell)) {
        column.width = std::max(column.width, width_of(line));
      }
    };
    widen_for(table.header);
    std::ranges::for_each(table.rows, widen_for);
    columns.push_back(column);
    rules.emplace_back(column.width, '-');
  }
  std::string text = table.title.empty() ? "" : wrapped(table.title);
  text += row_text(table.header, columns) + row_text(rules, columns);
  for (const Row& row : table.rows) {
    text += row_text(row, columns);
  }
  return text;
}

std::string wrapped(std::string_view text, std::size_t indent) {
  std::string result;
  for (const std::string& line : lines_of(text, widest_prose - indent)) {
    result += fmt::format("{:{}}{}\n", "", indent, line);
  }
  return result;
}

std::string number(double value, int digits) {
  if (!std::isfinite(value)) {
    return "-";
  }
  if (value == 0) {
    return "0";
  }
  const int exponent = static_cast<int>(std::floor(std::log10(std::abs(value))));
  return exponent < -5 ? fmt::format("{:.{}e}", value, digits - 1)
                       : fmt::format("{:.{}f}", value, std::max(0, digits - 1 - exponent));
}

}  // namespace counterchain::report
