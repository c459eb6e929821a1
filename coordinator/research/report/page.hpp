#pragma once

#include <functional>
#include <variant>

#include "common/base/bytes.hpp"
#include "coordinator/research/report/plot.hpp"
#include "coordinator/research/report/table.hpp"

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

// A table that only its files hold.
struct Linked {
  Table table;
};

// Within a section.
struct Heading {
  std::string text;
};

// Paragraphs that stay folded until the reader opens them.
struct Aside {
  std::string title;
  std::vector<std::string> paragraphs;
};

struct Fact {
  std::string name;
  std::string text;
};

// One claim, under a badge.
struct Card {
  std::string label;
  std::string text;
  std::vector<Fact> facts{};
  // Hidden until the reader opens them.
  std::vector<Fact> folded{};
};

// A picture of the testbed.
struct Network {
  std::string coordinator;
  // Empty for shared memory.
  std::string link;
  unsigned nodes = 0;
  // Describes each of them.
  std::string node;
  std::string caption;
};

// How many of a paper's claims have each badge.
struct Score {
  // The index of the section that its title leads to.
  std::size_t section;
  std::string title;
  std::vector<std::pair<std::string, unsigned>> counts;
};

struct Scores {
  std::vector<Score> rows;
};

// A plot as an earlier run left it, or nothing if it is gone.
struct KeptPlot {
  std::string name;
  std::string title;
};

// A string is a paragraph. Plots of one name are one plot.
using Block = std::variant<std::string, Heading, Aside, Table, Details, Linked, Plot, Gallery, Card,
                           Network, Scores, KeptPlot>;

struct Section {
  std::string title;
  std::vector<Block> blocks{};
};

struct Finding {
  // A badge, if not empty. Here and in table cells, verdicts such as "pass" are coloured.
  std::string label;
  std::string text;
};

struct Page {
  std::string title;
  std::string summary{};
  std::vector<Finding> findings{};
  std::vector<Section> sections{};
  // The first screen: plots on the left, networks and scores on the right, and the rest below.
  std::vector<Block> opening{};
  std::string findings_title = "Findings";
};

struct PlotPictures {
  // Empty if there is none.
  std::string svg{};
  bool has_pdf = false;
};

// From the stem of a plot's files.
using FindPictures = std::function<PlotPictures(const std::string&)>;

// One file that needs no other, though it links to those in plots/ and tables/. Their names are the
// plots' and tables' own, which name_files() settles.
std::string as_html(const Page& page, const FindPictures& find_pictures);

// Its first words in lower case, with a dash between them.
std::string stem_from_title(std::string_view title);

struct PageFiles {
  // The first of each name.
  std::vector<Plot> plots;
  // One that has no title gets its section's.
  std::vector<Table> tables;
};

// Renames the page's plots and tables to the stems of their files, which all differ, and gives
// copies.
PageFiles name_files(Page& page);

}  // namespace counterchain::report
