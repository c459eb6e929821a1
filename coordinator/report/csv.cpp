#include <charconv>

#include "common/base/text.hpp"
#include "coordinator/report/table.hpp"

namespace counterchain::report {
namespace {

bool is_number(const std::string& text) {
  double value = 0;
  const char* const last = text.data() + text.size();
  return std::from_chars(text.data(), last, value).ptr == last;
}

}  // namespace

std::string csv_line(const Row& fields) {
  std::string line;
  for (const std::string& field : fields) {
    std::string text = plain_text(field);
    if (trimmed(text).find_first_of("=+-@") == 0 && !is_number(text)) {
      text.insert(text.begin(), '\'');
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

std::string as_csv(const Table& table) {
  std::string text = csv_line(table.header);
  for (const Row& row : table.rows) {
    text += csv_line(row);
  }
  return text;
}

}  // namespace counterchain::report
