#include "coordinator/research/report/table.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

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

// Adds a row for each line that its cells wrap to.
void add_wrapped(const Row& row, std::size_t columns, std::vector<Row>& lines) {
  const std::size_t first = lines.size();
  lines.emplace_back(columns);
  for (std::size_t i = 0; i < std::min(row.size(), columns); ++i) {
    const Row parts = lines_of(row[i], widest_cell);
    lines.resize(std::max(lines.size(), first + parts.size()), Row(columns));
    for (std::size_t part = 0; part < parts.size(); ++part) {
      lines[first + part][i] = parts[part];
    }
  }
}

std::string csv_field(std::string_view field) {
  std::string text = plain_text(field);
  double value = 0;
  const char* const last = text.data() + text.size();
  if (trimmed(text).find_first_of("=+-@") == 0 &&
      std::from_chars(text.data(), last, value).ptr != last) {
    text.insert(text.begin(), '\'');
  }
  // libcsv always quotes, which makes text of a number for some readers. Others also split at
  // semicolons.
  if (text.find_first_of("\",;") == std::string::npos) {
    return text;
  }
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

double ems_of_letter(std::string_view letter) {
  const auto is_in = [&](std::string_view set) { return set.find(letter) != std::string::npos; };
  if (is_in(" ijlIJ.,:;'’|/")) {
    return 0.32;
  }
  if (is_in("frt()[]-!")) {
    return 0.4;
  }
  if (letter.size() > 2 || is_in("mMW%@")) {
    return 1;
  }
  if (letter.size() > 1 || is_in("w+=<>#&^~")) {
    return 0.84;
  }
  if (is_in("cksvxyz")) {
    return 0.56;
  }
  return letter >= "A" && letter <= "Z" ? 0.76 : 0.64;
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
  const std::size_t columns = table.header.size();
  std::vector<Row> lines;
  add_wrapped(table.header, columns, lines);
  const std::size_t rules = lines.size();
  lines.emplace_back(columns);
  for (const Row& row : table.rows) {
    add_wrapped(row, columns, lines);
  }
  Row texts(lines.size());
  for (std::size_t i = 0; i < columns; ++i) {
    std::size_t width = 0;
    for (const Row& line : lines) {
      width = std::max(width, width_of(line[i]));
    }
    lines[rules][i].assign(width, '-');
    const bool numeric = table.is_numeric(i);
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::string& part = lines[line][i];
      const std::string padding(width - width_of(part), ' ');
      texts[line] += (numeric ? padding + part : part + padding) + "  ";
    }
  }
  std::string text = table.title.empty() ? "" : wrapped(table.title);
  for (const std::string& line : texts) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string csv_line(const Row& fields) {
  return fmt::format("{}\n", fmt::join(fields | std::views::transform(csv_field), ","));
}

std::string as_csv(const Table& table) {
  std::string text = csv_line(table.header);
  for (const Row& row : table.rows) {
    text += csv_line(row);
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

double ems_of(std::string_view text) {
  double ems = 0;
  for (const std::string_view letter : letters_of(text)) {
    ems += ems_of_letter(letter);
  }
  return ems;
}

std::vector<std::string> lines_within(std::string_view text, double ems) {
  std::vector<std::string> lines;
  double room = 0;
  const auto add = [&](std::string_view letter) {
    const double width = ems_of_letter(letter);
    if (width > room) {
      lines.emplace_back();
      room = ems;
    }
    lines.back() += letter;
    room -= width;
  };
  for (const std::string_view word : split(text, ' ')) {
    if (ems_of(" ") + ems_of(word) > room) {
      room = 0;
    } else {
      add(" ");
    }
    for (const std::string_view letter : letters_of(word)) {
      add(letter);
    }
  }
  return lines;
}

}  // namespace counterchain::report
