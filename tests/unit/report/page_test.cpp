#include <gmock/gmock.h>

#include "coordinator/report/page_files.hpp"
#include "tests/unit/report/occurrences.hpp"

namespace counterchain::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string body_of(const Page& page) {
  const std::string html = as_html(page, [](const Plot&) { return "<svg/>"; });
  return html.substr(html.find("<h1>"));
}

std::string html_of(const Block& block) { return body_of({.sections = {{"", {block}}}}); }

TEST(Page, ACardFoldsItsFurtherFacts) {
  const std::string html = html_of(Card{"refuted", "Fast.", {{"Here", "2"}}, {{"Rule", "3"}}});
  EXPECT_THAT(html, HasSubstr("<b class=\"refuted\">refuted</b><div><strong>Fast.</strong>"
                              "<dl><dt>Here</dt><dd>2</dd></dl><details><summary>Rule</summary>"
                              "<dl><dt>Rule</dt><dd>3</dd></dl></details>"));
  EXPECT_THAT(html_of(Card{"fitted", "Fast."}), Not(HasSubstr("<details")));
}

TEST(Page, ANetworkElidesManyNodes) {
  const std::string few = html_of(Network{"boss", "", 8, "a core", ""});
  EXPECT_THAT(few, HasSubstr(">shared memory<"));
  EXPECT_EQ(occurrences(few, "<span>"), 8);
  const std::string many = html_of(Network{"boss", "1gbit", 1000, "a core", ""});
  EXPECT_THAT(many, HasSubstr(">1gbit<"));
  EXPECT_THAT(many, HasSubstr("<span>6</span><i>…</i><span>1000</span>"));
}

TEST(Page, ScoresLinkToSectionsAndLeaveOutZeros) {
  const std::string html =
      body_of({.sections = {{"A"}, {"B"}},
               .opening = {Scores{{{1, "Second", {{"confirmed", 3}, {"refuted", 0}}},
                                   {0, "First", {{"confirmed", 1}}}}}}});
  EXPECT_THAT(html, HasSubstr("<a href=\"#section2\" title=\"Second\">"));
  EXPECT_THAT(html, HasSubstr("<h2 id=\"section2\">B"));
  EXPECT_THAT(html, HasSubstr("flex-grow:3\" title=\"3 confirmed\">3</b>"));
  EXPECT_EQ(occurrences(html, ">confirmed<"), 1);
  EXPECT_THAT(html, Not(HasSubstr("refuted")));
}

TEST(Page, OpensBeforeItsFindingsAndEndsWithUnshownTables) {
  const std::string html = body_of({.findings = {{"pass", "Fine."}},
                                    .sections = {{"", {Table{"Shown", {"a"}}}}},
                                    .opening = {Plot{.name = "main"}},
                                    .unshown = {{"Raw", {"hidden"}}}});
  EXPECT_LT(html.find("href=\"plots/main.pdf\""), html.find("Findings"));
  EXPECT_LT(html.find("href=\"tables/shown.tex\""), html.find("<footer>"));
  EXPECT_THAT(html.substr(html.find("<footer>")), HasSubstr("href=\"tables/raw.csv\""));
  EXPECT_THAT(html, Not(HasSubstr("hidden")));
}

TEST(PageFiles, TablesGetShortDistinctStems) {
  const Page page{.sections = {{"The section",
                                {Table{"Times"}, Details{{"Times!"}}, Table{}, Table{"中"},
                                 Table{std::string(300, 'x')}}}},
                  .unshown = {{.name = "Times"}, {.name = "../up"}}};
  const PageFiles files(page);
  std::vector<std::string> stems(files.tables().size());
  std::ranges::transform(files.tables(), stems.begin(), &TableFile::stem);
  EXPECT_THAT(stems, ElementsAre("Times", "---up", "times-2", "times-3", "the-section", "table",
                                 std::string(60, 'x')));
}

TEST(PageFiles, PlotsOfOneNameAreOnePlot) {
  const Page page{.sections = {{"", {Plot{.name = "a b"}, Plot{.name = "a/b"}}}},
                  .opening = {Plot{.name = "a b"}}};
  const PageFiles files(page);
  EXPECT_EQ(files.plots().size(), 2);
  EXPECT_EQ(files.stem_of(std::get<Plot>(page.sections[0].blocks[0])), "a-b");
  EXPECT_EQ(files.stem_of(std::get<Plot>(page.sections[0].blocks[1])), "a-b-2");
}

}  // namespace
}  // namespace counterchain::report
