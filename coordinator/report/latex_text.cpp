#include "coordinator/report/latex_text.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <map>

#include "common/base/letters.hpp"

namespace counterchain::report {
namespace {

// LaTeX builds these from accents, even in its default encoding.
constexpr std::string_view accented =
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
    "ĂăĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž";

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
                                                                     {"\u00b5", R"($\mu$)"},
                                                                     {"\u03bc", R"($\mu$)"},
                                                                     {"α", R"($\alpha$)"},
                                                                     {"β", R"($\beta$)"},
                                                                     {"σ", R"($\sigma$)"},
                                                                     {"χ", R"($\chi$)"},
                                                                     {"Δ", R"($\Delta$)"}};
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
  return letter.size() == 1 || is_in(accented)
             ? std::string(letter)
             : fmt::format("{{[}}U+{:04X}{{]}}\\allowbreak{{}}", std::uint32_t{code_of(letter)});
}

}  // namespace

std::string latex_text(std::string_view text) {
  constexpr std::size_t longest_word = 20;
  std::string latex;
  std::string_view previous;
  std::size_t unbroken = 0;
  for (const std::string_view letter : letters_of(text)) {
    unbroken = letter == " " || previous == "-" ? 0 : unbroken + 1;
    if (unbroken > longest_word) {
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

}  // namespace counterchain::report
