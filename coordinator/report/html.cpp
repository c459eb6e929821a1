#include "coordinator/report/html.hpp"

#include <fmt/core.h>

#include <map>

#include "common/base/letters.hpp"

namespace counterchain::report {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : plain_text(text)) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      html += letter;
    } else {
      html += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  // Not even a user's text should look like a reference to another host.
  for (std::size_t at = 0; (at = html.find("://", at)) != std::string::npos;) {
    html.replace(at, 1, "&#58;");
  }
  return html;
}

std::string class_for(std::string_view verdict) {
  static const std::map<std::string_view, std::string_view> classes{
      {"holds", "good"},          {"pass", "good"},
      {"does not hold", "bad"},   {"fail", "bad"},
      {"confirmed", "confirmed"}, {"conditional", "conditional"},
      {"refuted", "refuted"},     {"inconclusive", "inconclusive"},
      {"fitted", "fitted"}};
  const auto found = classes.find(verdict);
  return found == classes.end() ? "" : fmt::format(R"( class="{}")", found->second);
}

std::string badge_html(std::string_view label) {
  return label.empty() ? "" : fmt::format("<b{}>{}</b>", class_for(label), escaped(label));
}

}  // namespace counterchain::report
