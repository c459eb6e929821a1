#include <gmock/gmock.h>

#include <set>

#include "common/base/text.hpp"
#include "coordinator/research/report/plot_layout.hpp"
#include "coordinator/research/report/table.hpp"

namespace counterchain::report {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> labels_of(const std::vector<Tick>& ticks) {
  std::vector<std::string> labels(ticks.size());
  std::ranges::transform(ticks, labels.begin(), &Tick::label);
  return labels;
}

// The word after each use of that keyword, in the lines that draw a series.
std::set<std::string> settings_of(std::string_view script, int series, std::string_view keyword) {
  std::set<std::string> values;
  for (const std::string_view line : split(script, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    const auto found = std::ranges::find(words, keyword);
    if (found != words.end() &&
        std::ranges::count(words, "$series" + std::to_string(series)) != 0) {
      values.emplace(found[1]);
    }
  }
  return values;
}

TEST(Typesetting, BreaksBetweenWordsAndInsideLongOnes) {
  EXPECT_THAT(lines_within("11 22 33", 3), ElementsAre("11 22", "33"));
  EXPECT_THAT(lines_within("1 123456", 3), ElementsAre("1", "1234", "56"));
  EXPECT_THAT(lines_within("ééé", 2), ElementsAre("éé", "é"));
  EXPECT_THAT(lines_within("", 3), ElementsAre());
}

TEST(Ticks, AreThinnedByRoomAndKeepBothEnds) {
  const std::vector<Tick> ticks{{1, "1"}, {2, "2"}, {3, "3"}, {4, "4"}, {15, "15"}, {16, "16"}};
  const auto kept = [&](bool logarithmic, double ems) {
    return labels_of(legible_ticks(ticks, {1, 16, logarithmic}, Direction::across, ems));
  };
  EXPECT_EQ(kept(false, 30), labels_of(ticks));
  EXPECT_THAT(kept(false, 15), ElementsAre("1", "3", "16"));
  EXPECT_THAT(kept(true, 15), ElementsAre("1", "2", "3", "4", "16"));
}

TEST(Ticks, RoundNumbersSuitTheRoom) {
  const auto round = [](const Scale& scale, double ems) {
    return labels_of(legible_ticks({}, scale, Direction::across, ems));
  };
  EXPECT_THAT(round({1, 100, true}, 30), ElementsAre("1", "2", "5", "10", "20", "50", "100"));
  EXPECT_THAT(round({1, 1e6, true}, 15), ElementsAre("1", "100", "10000", "1000000"));
  EXPECT_THAT(round({-0.2, 0.45}, 30),
              ElementsAre("-0.2", "-0.1", "0", "0.1", "0.2", "0.3", "0.4"));
  EXPECT_THAT(round({-0.2, 0.45}, 12), ElementsAre("-0.2", "0", "0.2", "0.4"));
}

TEST(Scale, HoldsEveryPointEvenIfThereIsOnlyOne) {
  Plot plot{.series = {{"", {{4, 2, 1, 3}, {NAN, NAN}}}}};
  EXPECT_DOUBLE_EQ(x_scale(plot).fraction_at(4), 0.5);
  EXPECT_EQ(y_scale(plot).from, 0);
  EXPECT_GT(y_scale(plot).to, 3);
  plot.y = {.logarithmic = true, .least = 0, .most = 10};
  EXPECT_GT(y_scale(plot).from, 0);
  EXPECT_EQ(y_scale(plot).to, 10);
}

TEST(PlotLayout, LongTextsStayInThePicture) {
  const std::string text(150, 'x');
  const Plot plot{.title = text, .x = {text}, .series = {{text}, {"short"}}, .notes = {text}};
  const PlotLayout layout = lay_out(plot, 36);
  std::vector<Label> labels = layout.labels;
  labels.push_back(layout.legend[0]);
  std::size_t letters = 0;
  for (const Label& label : labels) {
    const double width = ems_of(label.text);
    const double left = label.at.x - (label.setting == Label::Setting::centred ? width / 2 : 0);
    EXPECT_GE(left, 0);
    EXPECT_LE(left + width, layout.width);
    EXPECT_LT(label.at.y, layout.legend[1].at.y);
    letters += label.text.size();
  }
  EXPECT_EQ(letters, 4 * text.size());
  EXPECT_LT(layout.legend[1].at.y, layout.height);
}

TEST(Script, WritesAnSvgAndAPdfWithTicksOfItsOwn) {
  Plot plot{.name = "a b", .series = {{"", {{10, 1}, {30, 1}}}}};
  for (int x = 10; x <= 30; ++x) {
    plot.x.ticks.push_back({static_cast<double>(x), std::to_string(x)});
  }
  const std::string script = gnuplot_script(plot);
  const std::size_t pdf = script.find("set terminal pdfcairo size 3.5in,");
  EXPECT_THAT(script.substr(0, pdf), HasSubstr("set output 'a-b.svg'"));
  EXPECT_THAT(script.substr(0, pdf), HasSubstr("('10' 10, '11' 11, "));
  EXPECT_THAT(script.substr(pdf), HasSubstr("set output 'a-b.pdf'"));
  EXPECT_THAT(script.substr(pdf), HasSubstr("('10' 10, '12' 12, "));
}

TEST(Script, ReportedPointsAreOpenAndOnTop) {
  const std::string script = gnuplot_script(
      {.series = {{.name = "paper", .points = {{1, 1}}, .colour = 1, .reported = true},
                  {"here", {{1, 2}}}}});
  EXPECT_LT(script.find("$series1 using"), script.find("$series0 using"));
  EXPECT_EQ(settings_of(script, 0, "rgb"), settings_of(script, 1, "rgb"));
  // Gnuplot numbers each open shape one below the filled one.
  ASSERT_EQ(settings_of(script, 1, "pt").size(), 1);
  const int filled = std::stoi(*settings_of(script, 1, "pt").begin());
  EXPECT_THAT(settings_of(script, 0, "pt"), ElementsAre(std::to_string(filled - 1)));
  EXPECT_THAT(settings_of(script, 0, "title"), Contains("'paper'"));
  EXPECT_THAT(settings_of(script, 1, "title"), ElementsAre("'here'"));
}

TEST(Script, PrintedBarsDifferByPattern) {
  const std::string script = gnuplot_script(
      {.kind = Plot::Kind::bars, .series = {{"a", {{1, 1}}}, {"b", {{1, 1}}}, {"c", {{1, 1}}}}});
  const std::string pdf = script.substr(script.find("pdfcairo"));
  std::set<std::set<std::string>> patterns;
  for (const int series : {0, 1, 2}) {
    patterns.insert(settings_of(pdf, series, "pattern"));
  }
  EXPECT_EQ(patterns.size(), 3);
}

TEST(Script, LeavesOutErrorBarsWithoutAnEnd) {
  const std::string script =
      gnuplot_script({.series = {{"", {{1, 2, 1, INFINITY}, {2, 3, NAN, 4}}}}});
  EXPECT_THAT(script, HasSubstr("\n1 2\n2 3\nEND"));
  EXPECT_THAT(script, Not(HasSubstr("vectors")));
}

}  // namespace
}  // namespace counterchain::report
