#include <fmt/core.h>
#include <gmock/gmock.h>

#include "common/base/text.hpp"
#include "coordinator/research/report/page.hpp"

namespace counterchain::report {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string body_of(Page page) {
  name_files(page);
  const std::string html =
      as_html(page, [](const std::string&) { return PlotPictures{"<svg/>", true}; });
  return html.substr(html.find("<h1"));
}

std::string html_of(const Block& block) { return body_of({.sections = {{"", {block}}}}); }

// What a reader sees: the pieces of text between the tags.
std::vector<std::string> texts_in(std::string_view html) {
  std::vector<std::string> texts;
  for (const std::string_view element : split(html, '<')) {
    if (const std::string_view text = trimmed(element.substr(element.find('>') + 1));
        !text.empty()) {
      texts.emplace_back(text);
    }
  }
  return texts;
}

// From the first `from` on, up to the next `to`.
std::string part_of(const std::string& html, std::string_view from, std::string_view to) {
  const std::size_t start = html.find(from) + from.size();
  return html.substr(start, html.find(to, start) - start);
}

TEST(Page, ACardFoldsItsFurtherFacts) {
  const std::string html = html_of(Card{"refuted", "Fast.", {{"Here", "2"}}, {{"Rule", "3"}}});
  EXPECT_THAT(texts_in(part_of(html, "", "<details")),
              ElementsAre("refuted", "Fast.", "Here", "2"));
  EXPECT_THAT(texts_in(part_of(html, "<details", "</details")), ElementsAre("Rule", "Rule", "3"));
  EXPECT_THAT(html_of(Card{"fitted", "Fast."}), Not(HasSubstr("<details")));
}

TEST(Page, ANetworkElidesManyNodes) {
  EXPECT_THAT(
      texts_in(html_of(Network{"boss", "", 8, "a core", ""})),
      ElementsAre("boss", "shared memory", "1", "2", "3", "4", "5", "6", "7", "8", "a core"));
  EXPECT_THAT(texts_in(html_of(Network{"boss", "1gbit", 1000, "a core", ""})),
              ElementsAre("boss", "1gbit", "1", "2", "3", "4", "5", "6", "…", "1000", "a core"));
}

TEST(Page, ScoresLinkToSectionsAndLeaveOutZeros) {
  const std::string html =
      body_of({.sections = {{"A"}, {"B"}},
               .opening = {Scores{{{1, "Second", {{"confirmed", 3}, {"refuted", 0}}},
                                   {0, "First", {{"confirmed", 1}}}}}}});
  EXPECT_THAT(texts_in(part_of(html, "", "<nav")),
              ElementsAre("Second", "3", "First", "1", "confirmed"));
  const std::string target = fmt::format("id=\"{}\"", part_of(html, "href=\"#", "\""));
  EXPECT_THAT(texts_in(part_of(html, target, "</")), ElementsAre("B"));
}

TEST(Page, OpensBeforeItsFindingsAndOnlyLinksToSomeTables) {
  const std::string html =
      body_of({.findings = {{"pass", "Fine."}},
               .sections = {{"", {Table{"Shown", {"a"}}, Linked{{"Raw", {"hidden"}}}}}},
               .opening = {Plot{.name = "main"}}});
  std::size_t at = 0;
  for (const char* part : {"plots/main.pdf", "Fine.", "tables/shown.tex", "tables/raw.csv"}) {
    at = html.find(part, at);
    ASSERT_NE(at, std::string::npos) << part;
  }
  EXPECT_THAT(texts_in(html), Not(Contains("hidden")));
}

TEST(PageFiles, TablesGetShortDistinctStems) {
  Page page{.sections = {{"The section",
                          {Table{"Times"}, Details{{"Times!"}}, Table{}, Table{"中"},
                           Table{std::string(300, 'x')}, Linked{{.name = "Times"}},
                           Linked{{.name = "../up"}}}}}};
  const PageFiles files = name_files(page);
  std::vector<std::string> stems(files.tables.size());
  std::ranges::transform(files.tables, stems.begin(), &Table::name);
  EXPECT_THAT(stems, ElementsAre("Times", "---up", "times-2", "times-3", "the-section", "table",
                                 std::string(60, 'x')));
  EXPECT_EQ(files.tables.at(4).title, "The section");
}

TEST(PageFiles, PlotsOfOneNameAreOnePlot) {
  Page page{.sections = {{"", {Plot{.name = "a b"}, Plot{.name = "a/b"}}}},
            .opening = {Plot{.name = "a b"}}};
  EXPECT_EQ(name_files(page).plots.size(), 2);
  EXPECT_EQ(std::get<Plot>(page.sections[0].blocks[0]).name, "a-b");
  EXPECT_EQ(std::get<Plot>(page.sections[0].blocks[1]).name, "a-b-2");
}

}  // namespace
}  // namespace counterchain::report
