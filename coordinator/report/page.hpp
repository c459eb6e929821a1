#pragma once

#include <functional>
#include <variant>

#include "common/base/bytes.hpp"
#include "coordinator/report/plot.hpp"
#include "coordinator/report/table.hpp"

namespace counterchain::report {

// Every string here is text, never markup.

struct Image {
  std::string caption;
  Bytes png;
};

// Shown side by side.
struct Gallery {
  std::vector<Image> images;
};

// A table that stays folded until the reader opens it.
struct Details {
  Table table;
};

// A string is a paragraph.
using Block = std::variant<std::string, Table, Details, Plot, Gallery>;

struct Section {
  std::string title;
  std::vector<Block> blocks{};
};

struct Finding {
  // A badge, if not empty. Here and in table cells, verdicts such as "pass" are coloured.
  std::string label;
  std::string text;
  // Findings in a row that have the same heading stand under it together.
  std::string heading{};
};

struct Page {
  std::string title;
  std::string summary{};
  std::vector<Finding> findings{};
  std::vector<Section> sections{};
};

// One file that refers to no other. `draw` gives a plot's SVG, or nothing if it cannot.
std::string as_html(const Page& page, const std::function<std::string(const Plot&)>& draw);

}  // namespace counterchain::report
