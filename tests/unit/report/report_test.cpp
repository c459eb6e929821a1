#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>

#include "coordinator/research/report/directory.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* awkward =
    "<b>&\"' `touch made`; system('touch made') @x %s\nsystem 'touch made' \xff\\";

Plot plot_of(Plot::Kind kind, const std::string& text) {
  return {.name = "figure",
          .title = text,
          .kind = kind,
          .x = {.label = text, .ticks = {{1, text}, {2, "two"}}},
          .y = {.label = text},
          .series = {{text, {{1, 2, 1.5, 2.5}, {2, 3}, {3, NAN}}},
                     {"other", {{1, 1}}, true},
                     {text, {{2, 2}}, false, 0, true}}};
}

std::string text_in(const std::filesystem::path& path) {
  return std::string(text_of(test::read_file(path)));
}

TEST(Table, SetsFiguresFlushRightAndWrapsProse) {
  const std::string long_word(45, 'x');
  EXPECT_EQ(as_text({"Times", {"mode", "ms"}, {{"cc", "1.5"}, {"cbc", "12.25"}}}),
            "Times\nmode     ms\n----  -----\ncc      1.5\ncbc   12.25\n");
  EXPECT_THAT(as_text({"", {"a", "b"}, {{long_word + " more", "1"}}}),
              HasSubstr(long_word + "  1\nmore\n"));
}

TEST(Table, NumbersKeepTheirSignificantDigits) {
  EXPECT_EQ(number(0.012345), "0.0123");
  EXPECT_EQ(number(-12.345), "-12.3");
  EXPECT_EQ(number(12345.6), "12346");
  EXPECT_EQ(number(2e-9), "2.00e-09");
  EXPECT_EQ(number(NAN), "-");
}

TEST(Table, PlainTextKeepsLettersAndDropsControls) {
  EXPECT_EQ(plain_text("é×😀"), "é×😀");
  EXPECT_EQ(plain_text("a\x1b\n\xff\xc0\x80\xc2\x9b\xe2\x82"), "a?????????");
}

TEST(Csv, QuotesFieldsAndDisarmsFormulas) {
  EXPECT_EQ(csv_line({"", "a,b", "say \"x\"", "-1.5e-3", "=1+1", " @x", "-x"}),
            ",\"a,b\",\"say \"\"x\"\"\",-1.5e-3,'=1+1,' @x,'-x\n");
}

TEST(Csv, QuotesSemicolonsButNoNumber) {
  EXPECT_EQ(csv_line({"a;b", "12", "-0.5", "\""}), "\"a;b\",12,-0.5,\"\"\"\"\n");
}

TEST(Csv, ATableIsItsHeaderAndRows) {
  EXPECT_EQ(as_csv({"Title", {"a", "b"}, {{"1", "x,y"}, {"=2", ""}}}), "a,b\n1,\"x,y\"\n'=2,\n");
}

TEST(Page, TextStaysText) {
  const Table table{awkward, {awkward}, {{awkward}}};
  const Page page{
      awkward,
      awkward,
      {{awkward, awkward}},
      {{awkward,
        {awkward, Heading{awkward}, Aside{awkward, {awkward}}, table, Details{table},
         Linked{{awkward, {awkward}, {}, awkward}}, plot_of(Plot::Kind::lines, awkward),
         Gallery{{{awkward, {1, 2, 3}}}},
         Card{awkward, awkward, {{awkward, awkward}}, {{awkward, awkward}}},
         KeptPlot{awkward, awkward}, "see http://localhost"}}},
      {Network{awkward, awkward, 2, awkward, awkward}, Scores{{{0, awkward, {{awkward, 1}}}}}},
      std::string("Findings") + awkward};
  const std::string html =
      as_html(page, [](const std::string&) { return PlotPictures{"<svg/>", true}; });
  EXPECT_THAT(html, Not(HasSubstr("'touch")));
  EXPECT_THAT(html, Not(HasSubstr("://")));
  EXPECT_THAT(html, Not(HasSubstr("<b>&\"")));
  EXPECT_THAT(html, Not(HasSubstr("\xff")));
  EXPECT_THAT(html, HasSubstr("<h1>&#60;b&#62;&#38;&#34;&#39; "));
  EXPECT_THAT(html, HasSubstr("src=\"data:image/png;base64,AQID\""));
  EXPECT_LT(html.find("Findings"), html.find("<table>"));
}

TEST(Directory, GnuplotDrawsEveryKindAndRunsNoneOfItsText) {
  for (const auto kind :
       {Plot::Kind::lines, Plot::Kind::bars, Plot::Kind::scatter, Plot::Kind::spans}) {
    const test::ScratchDirectory scratch;
    Directory(scratch.path()).write(Page{.sections = {{"", {plot_of(kind, awkward)}}}});
    EXPECT_THAT(scratch.names(), ElementsAre("plots", "report.html"));
    EXPECT_FALSE(std::filesystem::exists(scratch / "plots/made"));
    EXPECT_THAT(text_in(scratch / "plots/figure.pdf"), testing::StartsWith("%PDF"));
    const std::string svg = text_in(scratch / "plots/figure.svg");
    EXPECT_THAT(svg, HasSubstr("`touch made`; system(’touch made’) @x %s"));
    EXPECT_THAT(svg, Not(HasSubstr("<b>")));
    EXPECT_THAT(text_in(scratch / "report.html"), HasSubstr("data:image/svg+xml"));
  }
}

TEST(Directory, WithoutGnuplotThePageAndScriptsRemain) {
  const test::ScratchDirectory scratch;
  const Page page{.sections = {{"", {plot_of(Plot::Kind::lines, "Time")}}}};
  Directory(scratch.path()).write(page);
  const std::string path = std::getenv("PATH");
  setenv("PATH", scratch.path().c_str(), 1);
  Directory(scratch.path()).write(page);
  setenv("PATH", path.c_str(), 1);
  EXPECT_THAT(text_in(scratch / "report.html"), HasSubstr("Not drawn: Time"));
  EXPECT_THAT(text_in(scratch / "plots/figure.gp"), HasSubstr("1 2 1.5 2.5\n2 3\nEND"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "plots/figure.svg"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "plots/figure.pdf"));
  EXPECT_THAT(text_in(scratch / "report.html"), Not(HasSubstr(".pdf")));
}

TEST(Directory, RefusesAFileInItsPlace) {
  const test::ScratchDirectory scratch;
  test::write_file(scratch / "file", {});
  EXPECT_TRUE(test::fails(Failure::io, "cannot create the directory",
                          [&] { Directory(scratch / "file").write(Page{}); }));
}

}  // namespace
}  // namespace counterchain::report
