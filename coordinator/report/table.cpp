#include "coordinator/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "common/base/text.hpp"

namespace counterchain::report {
namespace {

constexpr std::size_t widest_cell = 48;
constexpr std::size_t widest_prose = 100;

bool continues_letter(unsigned char byte) { return (byte & 0xc0) == 0x80; }

std::size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_letter);
}

// Of the printable UTF-8 letter at the front, or 0 if there is none.
std::size_t letter_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = std::countl_one(lead);
  if (size == 0) {
    return lead >= ' ' && lead != 0x7f ? 1 : 0;
  }
  if (size == 1 || size > 4 || size > text.size() ||
      !std::ranges::all_of(text.substr(1, size - 1), continues_letter)) {
    return 0;
  }
  char32_t code = lead & (0x7f >> size);
  for (const char byte : text.substr(1, size - 1)) {
    code = code << 6 | (byte & 0x3f);
  }
  constexpr char32_t least[] = {0xa0, 0x800, 0x10000};
  const bool reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code >= least[size - 2] && code <= 0x10ffff && !reserved ? size : 0;
}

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

struct Column {
  std::size_t width = 0;
  bool numeric = false;
};

std::string row_text(const Row& row, const std::vector<Column>& columns) {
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

bool is_number(const std::string& text) {
  double value = 0;
  const char* const last = text.data() + text.size();
  return std::from_chars(text.data(), last, value).ptr == last;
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
  std::vector<Column> columns;
  Row rules;
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    Column column{.numeric = table.is_numeric(i)};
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

std::string csv_line(const Row& fields) {
  std::string line;
  for (const std::string& field : fields) {
    std::string text = plain_text(field);
    if (trimmed(text).find_first_of("=+-@") == 0 && !is_number(text)) {
      text.insert(0, "'");
    }
    line += &field == fields.data() ? "" : ",";
    // Some spreadsheets also split at semicolons.
    if (text.find_first_of("\",;") == std::string::npos) {
      line += text;
      continue;
    }
    line += '"';
    for (const char letter : text) {
      line.append(letter == '"' ? 2 : 1, letter);
    }
    line += '"';
  }
  return line + "\n";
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

std::string plain_text(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t size = letter_size(text);
    plain += size == 0 ? "?" : text.substr(0, size);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return plain;
}

}  // namespace counterchain::report
