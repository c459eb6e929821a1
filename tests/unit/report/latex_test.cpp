#include <gmock/gmock.h>

#include "coordinator/research/report/table.hpp"
#include "tests/unit/report/occurrences.hpp"

namespace counterchain::report {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(Latex, TextStaysText) {
  EXPECT_EQ(latex_text("\\input{x} 5% a_b ^~"), R"(\textbackslash{}input\{x\} 5\% a\_b \^{}\~{})");
  EXPECT_EQ(latex_text("#$& <|> --x [1]*"), R"(\#\$\& $<$$|$$>$ -{}-x {[}1{]}{*})");
  EXPECT_EQ(latex_text("2× µs² ≤ ’é"), R"(2$\times$ $\mu$s$^2$ $\leq$ {'}é)");
  EXPECT_EQ(latex_text("中\n\xff"), R"({[}U+4E2D{]}\allowbreak{}??)");
  EXPECT_THAT(latex_text(std::string(30, 'x')), HasSubstr("x\\allowbreak{}x"));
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
