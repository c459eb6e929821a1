#include "coordinator/research/report/page.hpp"

#include <fmt/core.h>
#include <sodium/utils.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <set>

namespace counterchain::report {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 76rem; margin: 1.2rem auto 2rem; padding: 0 1.2rem }
h1 { margin: 0; font-size: 1.7rem; line-height: 1.3 }
h1 + p { margin: .4rem 0 .8rem; max-width: none }
h2 { margin-top: 2.4rem; border-bottom: 1px solid #d5dae1 }
h3 { margin: 1.2rem 0 .4rem; font-size: 1.05rem }
p { max-width: 52rem }
p, .card, .network { overflow-wrap: anywhere }
a { color: #0b5cad }
b { text-align: center; font-size: .8rem; border-radius: .3rem; padding: .1rem 0;
    background: #e9ecf0 }
.good { background: #dcf2e3; color: #12572c }
.bad { background: #fbe3dc; color: #8c2410 }
.confirmed { background: #a9dfba; color: #12572c }
.conditional { background: #e6f4dc; color: #3d5a14 }
.refuted { background: #f6bfb2; color: #7a1d0b }
.inconclusive { background: #fcefb0; color: #634d00 }
.fitted { background: #ccd2da }
.finding { display: flex; gap: .7rem; align-items: baseline; margin: .35rem 0; max-width: 66rem }
.finding b { flex: 0 0 7.2rem }
.card { margin: 0; padding: .4rem 0; border-bottom: 1px solid #e4e7ec; font-size: .88rem;
        line-height: 1.4 }
.card > div { flex: 1 }
.card strong { font-size: .95rem; font-weight: 600 }
.card dl { display: grid; grid-template-columns: minmax(4.6rem, max-content) minmax(50%, 1fr);
           gap: 0 .6rem; margin: 0 }
.card dd { margin: 0 }
.card summary { font-weight: 400; font-size: .8rem; margin: 0 }
dt, .card summary, .network figcaption { color: #586374 }
.table { overflow-x: auto; margin: 1.2rem 0 }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums }
.title, summary { font-weight: 600; margin-bottom: .3rem }
summary { cursor: pointer }
th, td { padding: .25rem .6rem; text-align: left; vertical-align: top;
         border-bottom: 1px solid #e4e7ec }
th, th[class] { background: #f3f5f8; color: inherit; vertical-align: bottom }
tr:has(+ tr td:first-child:empty) td { border-bottom: 0 }
.number { text-align: right }
td[class] { white-space: nowrap }
.files { font-size: .8rem }
.files a { margin-right: .4rem }
figure { display: inline-block; vertical-align: top; margin: .5rem .5rem .5rem 0; max-width: 100% }
.plot { width: 37rem }
.plot img { display: block; width: 100% }
.plot .files { text-align: right }
.gallery img { width: 16rem; image-rendering: pixelated; border: 1px solid #d5dae1 }
.gallery figcaption { font-size: .88rem; max-width: 16rem }
.opening { display: flex; flex-wrap: wrap; gap: 0 2rem }
.opening > div { flex: 1 1 26rem; min-width: 0; max-width: 46rem }
.opening .plot { width: 100%; margin: 0 }
.opening .plot img { max-height: 29rem; object-fit: contain }
.network { display: flex; flex-direction: column; align-items: center; max-width: 46rem;
           margin: 0 0 .7rem; font-size: .82rem; line-height: 1.35; text-align: center }
.coordinator, .switch, .nodes span { position: relative; border: 1px solid #586374;
                                     border-radius: .25rem; padding: .15rem .6rem }
.coordinator, .nodes span { background: #e3eefa }
.switch, .nodes { box-sizing: border-box; width: 90%; margin-top: .7rem }
.switch { background: #f3f5f8 }
.nodes { display: flex; justify-content: space-around; margin-bottom: .2rem }
.switch::before, .nodes span::before { content: ""; position: absolute; left: 50%; bottom: 100%;
                                       height: .75rem; border-left: 1px solid #586374 }
.scores { max-width: 46rem; font-size: .88rem; line-height: 1.35 }
.scores a { display: block; margin-top: .3rem; white-space: nowrap; overflow: hidden;
            text-overflow: ellipsis }
.bar { display: flex; gap: 2px }
.bar b { flex-basis: 0; border-radius: .15rem }
.legend { display: flex; flex-wrap: wrap; gap: .3rem; margin-top: .6rem }
.legend b { padding: .1rem .4rem; font-weight: 400 }
nav { margin-top: 1.5rem }
nav a { margin-right: 1rem; display: inline-block }
details.table, .linked { margin: .35rem 0 }
details.table summary, .linked { font-weight: 400; font-size: .92rem }
.linked .files { margin-left: .4rem }
</style>
)";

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
  constexpr std::array findings{"confirmed", "conditional", "refuted", "inconclusive", "fitted"};
  if (verdict == "pass" || verdict == "fail") {
    return verdict == "pass" ? R"( class="good")" : R"( class="bad")";
  }
  return std::ranges::count(findings, verdict) == 0 ? "" : fmt::format(R"( class="{}")", verdict);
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
  std::string operator()(const Heading& heading) const {
    return fmt::format("<h3>{}</h3>", escaped(heading.text));
  }
  std::string operator()(const Aside& aside) const {
    std::string html = fmt::format("<details><summary>{}</summary>", escaped(aside.title));
    for (const std::string& paragraph : aside.paragraphs) {
      html += (*this)(paragraph);
    }
    return html + "</details>";
  }
  std::string operator()(const Linked& linked) const {
    return fmt::format(R"(<div class="linked">{} <span class="files">{}</span></div>)",
                       escaped(linked.table.title), table_links(linked.table));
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

std::string findings_html(const Page& page) {
  std::string html =
      page.findings.empty() ? "" : fmt::format("<h2>{}</h2>\n", escaped(page.findings_title));
  for (const Finding& finding : page.findings) {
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
      "{0}<title>{1}</title>\n<h1>{1}</h1>\n<p>{2}</p>\n{3}{4}<nav>{5}</nav>\n{6}</html>\n",
      page_head, escaped(page.title), escaped(page.summary), opening_html(page.opening, writer),
      findings_html(page), contents, body);
}

}  // namespace counterchain::report
