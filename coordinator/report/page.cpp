#include "coordinator/report/page.hpp"

#include <fmt/core.h>
#include <sodium/utils.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <set>

#include "coordinator/report/page_head.hpp"

namespace counterchain::report {
namespace {

// Safe in an element and in a quoted attribute.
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
  return boost::replace_all_copy(html, "://", "&#58;//");
}

// The attribute that colours a verdict, after a space. Empty for any other text.
std::string class_for(std::string_view verdict) {
  static const std::map<std::string_view, std::string_view> classes{
      {"holds", "good"},
      {"pass", "good"},
      {"fail", "bad"},
      {"confirmed", "confirmed"},
      {"conditional", "conditional"},
      {"refuted", "refuted"},
      {"inconclusive", "inconclusive"},
      {"fitted", "fitted"}};
  const auto found = classes.find(verdict);
  return found == classes.end() ? "" : fmt::format(R"( class="{}")", found->second);
}

std::string badge_html(std::string_view label) {
  return label.empty() ? "" : fmt::format("<b{}>{}</b>", class_for(label), escaped(label));
}

// Browsers run no script in an image, so an SVG is shown as one.
std::string image_html(std::string_view type, ByteView content, std::string_view description) {
  std::string base64(sodium_base64_encoded_len(content.size(), sodium_base64_VARIANT_ORIGINAL), 0);
  sodium_bin2base64(base64.data(), base64.size(), content.data(), content.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  base64.pop_back();
  return fmt::format(R"(<img alt="{}" src="data:image/{};base64,{}">)", escaped(description), type,
                     base64);
}

std::string table_links(const Table& table) {
  return fmt::format(R"(<a href="tables/{0}.tex">LaTeX</a> <a href="tables/{0}.csv">CSV</a>)",
                     file_stem(table.name));
}

std::string table_html(const Table& table) {
  std::vector<bool> numeric(table.header.size());
  for (std::size_t column = 0; column < numeric.size(); ++column) {
    numeric[column] = table.is_numeric(column);
  }
  const auto row_html = [&](const Row& row, std::string_view tag) {
    std::string html = "<tr>";
    for (std::size_t i = 0; i < std::min(row.size(), numeric.size()); ++i) {
      html += fmt::format("<{0}{1}>{2}</{0}>", tag,
                          numeric[i] ? R"( class="number")" : class_for(row[i]), escaped(row[i]));
    }
    return html + "</tr>\n";
  };
  std::string html = "<table>\n" + row_html(table.header, "th");
  for (const Row& row : table.rows) {
    html += row_html(row, "td");
  }
  return fmt::format(R"({}</table><div class="files">{}</div>)", html, table_links(table));
}

std::string facts_html(const std::vector<Fact>& facts) {
  std::string html;
  for (const Fact& fact : facts) {
    html += fmt::format("<dt>{}</dt><dd>{}</dd>", escaped(fact.name), escaped(fact.text));
  }
  return html.empty() ? "" : "<dl>" + html + "</dl>";
}

std::string nodes_html(unsigned nodes) {
  constexpr unsigned most_boxes = 8;
  const auto box = [](unsigned number) { return fmt::format("<span>{}</span>", number); };
  const bool elided = nodes > most_boxes;
  std::string html;
  for (unsigned number = 1; number <= (elided ? most_boxes - 2 : nodes); ++number) {
    html += box(number);
  }
  return elided ? html + "<i>…</i>" + box(nodes) : html;
}

std::string scores_html(const Scores& scores) {
  std::vector<std::string_view> labels;
  std::set<std::string_view> used;
  std::string rows;
  for (const Score& score : scores.rows) {
    std::string bar;
    for (const auto& [label, count] : score.counts) {
      if (std::ranges::count(labels, label) == 0) {
        labels.emplace_back(label);
      }
      if (count != 0) {
        used.insert(label);
        bar += fmt::format(R"(<b{0} style="flex-grow:{1}" title="{1} {2}">{1}</b>)",
                           class_for(label), count, escaped(label));
      }
    }
    rows += fmt::format(R"(<a href="#section{0}" title="{1}">{1}</a><div class="bar">{2}</div>)",
                        score.section + 1, escaped(score.title), bar);
  }
  std::string legend;
  for (const std::string_view label : labels) {
    legend += used.contains(label) ? badge_html(label) : "";
  }
  return fmt::format(R"(<div class="scores">{}<div class="legend">{}</div></div>)", rows, legend);
}

struct BlockWriter {
  const FindPictures& find_pictures;

  std::string operator()(const std::string& paragraph) const {
    return fmt::format("<p>{}</p>", escaped(paragraph));
  }
  std::string operator()(const Table& table) const {
    return fmt::format(R"(<div class="table"><div class="title">{}</div>{}</div>)",
                       escaped(table.title), table_html(table));
  }
  std::string operator()(const Details& details) const {
    return fmt::format(R"(<details class="table"><summary>{}</summary>{}</details>)",
                       escaped(details.table.title), table_html(details.table));
  }
  std::string operator()(const Plot& plot) const {
    const std::string html = (*this)(KeptPlot{plot.name, plot.title});
    return html.empty()
               ? (*this)(fmt::format("Not drawn: {}. To draw it, run gnuplot on plots/{}.gp.",
                                     plot.title, file_stem(plot.name)))
               : html;
  }
  std::string operator()(const KeptPlot& plot) const {
    const std::string stem = file_stem(plot.name);
    const auto [svg, has_pdf] = find_pictures(stem);
    const std::string link =
        has_pdf ? fmt::format(R"(<div class="files"><a href="plots/{}.pdf">PDF</a></div>)", stem)
                : "";
    return svg.empty() ? ""
                       : fmt::format(R"(<figure class="plot">{}{}</figure>)",
                                     image_html("svg+xml", bytes_of(svg), plot.title), link);
  }
  std::string operator()(const Card& card) const {
    std::string folded;
    for (const Fact& fact : card.folded) {
      folded += (folded.empty() ? "" : " · ") + escaped(fact.name);
    }
    if (!card.folded.empty()) {
      folded = fmt::format("<details><summary>{}</summary>{}</details>", folded,
                           facts_html(card.folded));
    }
    return fmt::format(R"(<div class="finding card">{}<div><strong>{}</strong>{}{}</div></div>)",
                       badge_html(card.label), escaped(card.text), facts_html(card.facts), folded);
  }
  std::string operator()(const Network& network) const {
    return fmt::format(
        R"(<figure class="network"><div class="coordinator">{}</div><div class="switch">{}</div>)"
        R"(<div class="nodes">{}</div><div>{}</div><figcaption>{}</figcaption></figure>)",
        escaped(network.coordinator),
        network.link.empty() ? "shared memory" : escaped(network.link), nodes_html(network.nodes),
        escaped(network.node), escaped(network.caption));
  }
  std::string operator()(const Scores& scores) const { return scores_html(scores); }
  std::string operator()(const Gallery& gallery) const {
    std::string html = R"(<div class="gallery">)";
    for (const Image& image : gallery.images) {
      html += fmt::format("<figure>{}<figcaption>{}</figcaption></figure>",
                          image_html("png", image.png, image.caption), escaped(image.caption));
    }
    return html + "</div>";
  }
};

std::string opening_html(const std::vector<Block>& blocks, const BlockWriter& writer) {
  std::string left;
  std::string right;
  std::string below;
  for (const Block& block : blocks) {
    const std::string html = std::visit(writer, block);
    if (std::holds_alternative<Plot>(block) || std::holds_alternative<KeptPlot>(block)) {
      left += html;
    } else if (std::holds_alternative<Network>(block) || std::holds_alternative<Scores>(block)) {
      right += html;
    } else {
      below += html + "\n";
    }
  }
  const auto side = [](const std::string& html) {
    return html.empty() ? "" : "<div>" + html + "</div>\n";
  };
  const std::string sides = side(left) + side(right);
  return (sides.empty() ? "" : "<div class=\"opening\">" + sides + "</div>\n") + below;
}

std::string unshown_html(const std::vector<Table>& tables) {
  std::string links;
  for (const Table& table : tables) {
    links +=
        fmt::format("{}{} ({})", links.empty() ? "" : ", ",
                    escaped(table.title.empty() ? table.name : table.title), table_links(table));
  }
  return links.empty() ? "" : "<footer>More tables: " + links + ".</footer>\n";
}

std::string findings_html(const std::vector<Finding>& findings) {
  std::string html = findings.empty() ? "" : "<h2>Findings</h2>\n";
  std::string_view heading;
  for (const Finding& finding : findings) {
    if (finding.heading != heading) {
      heading = finding.heading;
      html += fmt::format("<h3>{}</h3>\n", escaped(heading));
    }
    html += fmt::format("<div class=\"finding\">{}<span>{}</span></div>\n",
                        badge_html(finding.label), escaped(finding.text));
  }
  return html;
}

}  // namespace

std::string as_html(const Page& page, const FindPictures& find_pictures) {
  const BlockWriter writer{find_pictures};
  std::string contents;
  std::string body;
  for (std::size_t i = 0; i < page.sections.size(); ++i) {
    const Section& section = page.sections[i];
    contents += fmt::format("<a href=\"#section{}\">{}</a>\n", i + 1, escaped(section.title));
    body += fmt::format("<h2 id=\"section{}\">{}</h2>\n", i + 1, escaped(section.title));
    for (const Block& block : section.blocks) {
      body += std::visit(writer, block) + "\n";
    }
  }
  return fmt::format(
      "{0}<title>{1}</title>\n<h1>{1}</h1>\n<p>{2}</p>\n{3}{4}<nav>{5}</nav>\n{6}{7}</html>\n",
      page_head, escaped(page.title), escaped(page.summary), opening_html(page.opening, writer),
      findings_html(page.findings), contents, body, unshown_html(page.unshown));
}

}  // namespace counterchain::report
