#include <gmock/gmock.h>

#include "coordinator/research/report/latex_text.hpp"
#include "coordinator/research/report/table.hpp"
#include "tests/unit/report/occurrences.hpp"

namespace counterchain::report {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Latex, TextStaysText) {
  EXPECT_EQ(latex_text("\\input{x} 5% a_b ^~"), R"(\textbackslash{}input\{x\} 5\% a\_b \^{}\~{})");
  EXPECT_EQ(latex_text("#$& <|> --x [1]*"), R"(\#\$\& $<$$|$$>$ -{}-x {[}1{]}{*})");
  EXPECT_EQ(latex_text("2× µs² ≤ ’é"), R"(2$\times$ $\mu$s$^2$ $\leq$ {'}é)");
  EXPECT_EQ(latex_text("中\n\xff"), "中??");
  EXPECT_THAT(latex_text(std::string(30, 'x')), HasSubstr("x\\allowbreak{}x"));
}

TEST(Latex, LettersStayLetters) {
  for (const char* text : {"Wałęsa", "Dvořák", "Işık İğne", "Nguyễn", "λ γ μ Δ Ταχύτητα",
                           "Скорость", "速度 속도", "𠮷", "e\u0328 e\u0301"}) {
    EXPECT_EQ(latex_text(text), text);
  }
  EXPECT_THAT(latex_text(std::string(30, 'e') + "\u0301"), EndsWith("e\u0301"));
}

TEST(Latex, WhatIsInvisibleIsSpelledOut) {
  // In bytes, since a compiler warns of a change of direction in a literal.
  const std::string right_to_left{'\xe2', '\x80', '\xae'};
  EXPECT_EQ(latex_text("a" + right_to_left), R"(a{[}U+202E{]}\allowbreak{})");
  for (const char* text : {"\u00ad", "\u061c", "\u200b", "\u2028", "\u2060", "\u3164", "\ufe0f",
                           "\ufeff", "\U000e0041"}) {
    EXPECT_THAT(latex_text(text), StartsWith("{[}U+"));
    EXPECT_THAT(as_latex({text, {text}, {{text}}}), Not(HasSubstr(text)));
  }
}

TEST(Latex, GreekFallsBackOnMathematicsAndTheRestOnCodePoints) {
  EXPECT_THAT(latex_stand_ins("ΑΡΣΩ αλςω λ ύ𠮷"), EndsWith(R"(}
\counterchainletter{Α}{$A$}
\counterchainletter{Ρ}{$P$}
\counterchainletter{Σ}{$\Sigma$}
\counterchainletter{Ω}{$\Omega$}
\counterchainletter{α}{$\alpha$}
\counterchainletter{λ}{$\lambda$}
\counterchainletter{ς}{$\varsigma$}
\counterchainletter{ω}{$\omega$}
\counterchaincode{ύ}{03CD}
\counterchaincode{𠮷}{20BB7}
)"));
  EXPECT_EQ(latex_stand_ins(latex_text("2× µs² ≤ 5 ± 1 – ’\n")), "");
}

TEST(Latex, EachFloatDeclaresItsOwnLetters) {
  std::vector<Row> rows(60, {"cell"});
  rows.back() = {"中"};
  const std::string latex = as_latex({"Wałęsa", {"Ж"}, rows});
  EXPECT_EQ(occurrences(latex, "[tp]\n% Stand-ins"), 2);
  EXPECT_EQ(occurrences(latex, "\\counterchaincode{ę}{0119}"), 2);
  EXPECT_EQ(occurrences(latex, "\\counterchaincode{Ж}{0416}"), 2);
  EXPECT_EQ(occurrences(latex, "\\counterchaincode{中}{4E2D}"), 1);
  EXPECT_THAT(latex, HasSubstr("{4E2D}\n\\centering\n\\caption{Wałęsa (part 2 of 2)}"));
}

TEST(Latex, ASmallTableTakesOneColumn) {
  const std::string latex =
      as_latex({"50% off", {"mode", "ms"}, {{"c_c", "-1.5"}, {"short"}, {"a", "1", "b"}}, "a b"});
  EXPECT_THAT(latex, StartsWith("% Needs \\usepackage{array,booktabs,graphicx}.\n\\begin{table}"));
  EXPECT_THAT(latex, HasSubstr(R"(\caption{50\% off}\label{tab:a-b})"));
  EXPECT_THAT(latex, HasSubstr("{lr}"));
  EXPECT_THAT(latex, HasSubstr("c\\_c & $-$1.5 \\\\\nshort &  \\\\\na & 1 \\\\\n\\bottomrule"));
}

TEST(Latex, ProseWrapsAcrossThePage) {
  std::string prose;
  for (int i = 0; i < 60; ++i) {
    prose += "word ";
  }
  const std::string latex = as_latex({"", {"n", "text"}, {{"1", prose}}});
  EXPECT_THAT(latex, HasSubstr("\\begin{table*}"));
  EXPECT_THAT(latex, HasSubstr(R"({r>{\raggedright\arraybackslash}p{53.8em}})"));
}

TEST(Latex, ALongTableBecomesSeveralFloats) {
  const std::string latex = as_latex({"Long", {"head"}, std::vector<Row>(100, {"cell"}), "long"});
  EXPECT_EQ(occurrences(latex, "\\begin{table}"), 3);
  EXPECT_EQ(occurrences(latex, "head \\\\"), 3);
  EXPECT_EQ(occurrences(latex, "cell \\\\"), 100);
  EXPECT_EQ(occurrences(latex, "\\label"), 1);
  EXPECT_THAT(latex, HasSubstr("Long (part 3 of 3)"));
}

}  // namespace
}  // namespace counterchain::report
