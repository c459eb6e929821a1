#include "coordinator/research/report/latex_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/base/letters.hpp"
#include "common/base/text.hpp"

namespace counterchain::report {
namespace {

// Unicode's default ignorable code points, its separators of lines and its marks of annotation.
// They would hide or reorder text, on the page or in an editor.
bool is_invisible(char32_t code) {
  constexpr std::pair<char32_t, char32_t> ranges[]{
      {0xad, 0xad},       {0x34f, 0x34f},    {0x61c, 0x61c},   {0x115f, 0x1160}, {0x17b4, 0x17b5},
      {0x180b, 0x180f},   {0x200b, 0x200f},  {0x2028, 0x202e}, {0x2060, 0x206f}, {0x3164, 0x3164},
      {0xfe00, 0xfe0f},   {0xfeff, 0xfeff},  {0xffa0, 0xffa0}, {0xfff0, 0xfffb}, {0x1bca0, 0x1bca3},
      {0x1d173, 0x1d17a}, {0xe0000, 0xe0fff}};
  return std::ranges::any_of(
      ranges, [&](const auto& range) { return code >= range.first && code <= range.second; });
}

std::string latex_letter(std::string_view letter) {
  static const std::map<std::string_view, std::string_view> commands{{"\\", R"(\textbackslash{})"},
                                                                     {"^", R"(\^{})"},
                                                                     {"~", R"(\~{})"},
                                                                     {"`", R"(\`{})"},
                                                                     {"\"", R"(\texttt{\char34})"},
                                                                     {"<", "$<$"},
                                                                     {">", "$>$"},
                                                                     {"|", "$|$"},
                                                                     {"‘", "{`}"},
                                                                     {"’", "{'}"},
                                                                     {"“", "{``}"},
                                                                     {"”", "{''}"},
                                                                     {"–", "{--}"},
                                                                     {"—", "{---}"},
                                                                     {"…", R"(\dots{})"},
                                                                     {"\u00a0", "~"},
                                                                     {"§", R"(\S{})"},
                                                                     {"×", R"($\times$)"},
                                                                     {"÷", R"($\div$)"},
                                                                     {"±", R"($\pm$)"},
                                                                     {"−", "$-$"},
                                                                     {"·", R"($\cdot$)"},
                                                                     {"≤", R"($\leq$)"},
                                                                     {"≥", R"($\geq$)"},
                                                                     {"≠", R"($\neq$)"},
                                                                     {"≈", R"($\approx$)"},
                                                                     {"→", R"($\rightarrow$)"},
                                                                     {"∞", R"($\infty$)"},
                                                                     {"⊕", R"($\oplus$)"},
                                                                     {"°", R"($^\circ$)"},
                                                                     {"¹", "$^1$"},
                                                                     {"²", "$^2$"},
                                                                     {"³", "$^3$"},
                                                                     {"\u00b5", R"($\mu$)"}};
  const auto is_in = [&](std::string_view set) { return set.find(letter) != std::string::npos; };
  if (const auto found = commands.find(letter); found != commands.end()) {
    return std::string(found->second);
  }
  if (is_in("#$%&_{}")) {
    return fmt::format("\\{}", letter);
  }
  // The end of the row before would take these for its arguments.
  if (is_in("[]*")) {
    return fmt::format("{{{}}}", letter);
  }
  return is_invisible(code_of(letter))
             ? fmt::format("{{[}}U+{:04X}{{]}}\\allowbreak{{}}", std::uint32_t{code_of(letter)})
             : std::string(letter);
}

// Every document has these in its fonts for mathematics. Empty for any other letter.
std::string_view greek_in_math(char32_t code) {
  static const std::vector<std::string_view> capitals = split(
      R"(A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi O \Pi P  \Sigma T \Upsilon \Phi X )"
      R"(\Psi \Omega)",
      ' ');
  static const std::vector<std::string_view> small = split(
      R"(\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu )"
      R"(\xi o \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega)",
      ' ');
  if (code >= U'Α' && code <= U'Ω') {
    return capitals.at(code - U'Α');
  }
  return code >= U'α' && code <= U'ω' ? small.at(code - U'α') : "";
}

// Only the document knows its fonts. Where they lack a letter, pdflatex stops, and lualatex and
// xelatex leave a gap. So those two ask the font at each use. pdflatex sets the letter on trial,
// then tries the other encodings that are loaded, and tells the list of tables what it chose.
// A letter to which the document gave a meaning of its own keeps it.
constexpr std::string_view stand_in_macros =
    R"(% Stand-ins, used only for letters that the document's fonts lack.
\makeatletter
\ifdefined\Umathcode
  \providecommand\counterchainletter[2]{\ifnum\catcode`#1=\active\else\catcode`#1=\active
    \begingroup\lccode`\~=`#1\lowercase{\endgroup\def~}{\iffontchar\font`#1 #1\else#2\fi}\fi}
\else
  \def\cch@try#1{\sbox\z@{\gdef\cch@fits{1}\def\GenericError##1##2##3##4{\gdef\cch@fits{0}}#1}}
  \providecommand\counterchainletter[2]{\cch@try{#1}\if0\cch@fits
    \edef\cch@name{\detokenize{u8:#1}}\toks@{#2}%
    \@for\cch@in:=T5,LGR,T2A,T1\do{\cch@try{\fontencoding\cch@in\selectfont#1}\if1\cch@fits
      \toks@\expandafter\expandafter\expandafter{\csname\cch@name\endcsname}%
      \edef\cch@do{\toks@{{\noexpand\fontencoding{\cch@in}\noexpand\selectfont\the\toks@}}}\cch@do\fi}%
    \edef\cch@do{\noexpand\@namedef{\noexpand\detokenize{\cch@name}}{\the\toks@}}%
    \cch@do\addtocontents{lot}{\detokenize\expandafter{\cch@do}}\fi}
\fi
\makeatother
\def\counterchaincode#1#2{\counterchainletter{#1}{{[}U+#2{]}\allowbreak{}}}
)";

}  // namespace

std::string latex_text(std::string_view text) {
  constexpr std::size_t longest_word = 20;
  std::string latex;
  std::string_view previous;
  std::size_t unbroken = 0;
  for (const std::string_view letter : letters_of(text)) {
    unbroken = letter == " " || previous == "-" ? 0 : unbroken + 1;
    const bool is_accent = code_of(letter) >= 0x300 && code_of(letter) <= 0x36f;
    if (unbroken > longest_word && !is_accent) {
      latex += R"(\allowbreak{})";
    }
    // A pair would merge into a dash or a quotation mark.
    if (letter == previous && (letter == "-" || letter == "'" || letter == ",")) {
      latex += "{}";
    }
    latex += latex_letter(letter);
    previous = letter;
  }
  return latex;
}

std::string latex_stand_ins(std::string_view latex) {
  std::set<std::string_view> declared;
  std::string lines;
  for (const std::string_view letter : letters_of(latex)) {
    if (letter.size() == 1 || !declared.insert(letter).second) {
      continue;
    }
    const std::uint32_t code = code_of(letter);
    const std::string_view greek = greek_in_math(code);
    lines += greek.empty() ? fmt::format("\\counterchaincode{{{}}}{{{:04X}}}\n", letter, code)
                           : fmt::format("\\counterchainletter{{{}}}{{${}$}}\n", letter, greek);
  }
  return lines.empty() ? "" : std::string(stand_in_macros) + lines;
}

}  // namespace counterchain::report
