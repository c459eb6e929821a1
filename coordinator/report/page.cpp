#include "coordinator/report/page.hpp"

#include <fmt/core.h>
#include <sodium/utils.h>

namespace counterchain::report {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 76rem; margin: 2rem auto; padding: 0 1.2rem }
h2 { margin-top: 2.4rem; border-bottom: 1px solid #d5dae1 }
h3 { margin: 1.2rem 0 .4rem; font-size: 1.05rem }
p { max-width: 52rem; overflow-wrap: anywhere }
.finding { display: flex; gap: .7rem; align-items: baseline; margin: .35rem 0; max-width: 66rem }
.finding b { flex: 0 0 7.2rem; text-align: center; font-size: .8rem; border-radius: .3rem;
             padding: .1rem 0; background: #e9ecf0 }
.finding .good, td.good { background: #dcf2e3; color: #12572c }
.finding .bad, td.bad { background: #fbe3dc; color: #8c2410 }
.table { overflow-x: auto; margin: 1.2rem 0 }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums }
.title, summary { font-weight: 600; margin-bottom: .3rem }
summary { cursor: pointer }
th, td { padding: .25rem .6rem; text-align: left; vertical-align: top;
         border-bottom: 1px solid #e4e7ec }
th { background: #f3f5f8; vertical-align: bottom }
.number { text-align: right }
td.number, td.good, td.bad { white-space: nowrap }
figure { display: inline-block; vertical-align: top; margin: .5rem .5rem .5rem 0; max-width: 100% }
.plot { width: 37rem }
.plot img { width: 100% }
.gallery img { width: 16rem; image-rendering: pixelated; border: 1px solid #d5dae1 }
figcaption { font-size: .88rem; max-width: 16rem }
nav { margin-top: 1.5rem }
nav a { margin-right: 1rem; display: inline-block; color: #0b5cad }
</style>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : plain_text(text)) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      html += letter;
    } else {
      html += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return html;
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

std::string_view class_for(std::string_view verdict) {
  if (verdict == "holds" || verdict == "pass") {
    return R"( class="good")";
  }
  return verdict == "does not hold" || verdict == "fail" ? R"( class="bad")" : "";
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
  return html + "</table>";
}

struct BlockWriter {
  const std::function<std::string(const Plot&)>& draw;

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
    const std::string svg = draw(plot);
    return svg.empty()
               ? (*this)(fmt::format("Not drawn: {}. To draw it, run gnuplot on plots/{}.gp.",
                                     plot.title, file_stem(plot.name)))
               : fmt::format(R"(<figure class="plot">{}</figure>)",
                             image_html("svg+xml", bytes_of(svg), plot.title));
  }
  std::string operator()(const Gallery& gallery) const {
    std::string html = R"(<div class="gallery">)";
    for (const Image& image : gallery.images) {
      html += fmt::format("<figure>{}<figcaption>{}</figcaption></figure>",
                          image_html("png", image.png, image.caption), escaped(image.caption));
    }
    return html + "</div>";
  }
};

std::string findings_html(const std::vector<Finding>& findings) {
  std::string html = findings.empty() ? "" : "<h2>Findings</h2>\n";
  std::string_view heading;
  for (const Finding& finding : findings) {
    if (finding.heading != heading) {
      heading = finding.heading;
      html += fmt::format("<h3>{}</h3>\n", escaped(heading));
    }
    const std::string badge =
        fmt::format("<b{}>{}</b>", class_for(finding.label), escaped(finding.label));
    html += fmt::format("<div class=\"finding\">{}<span>{}</span></div>\n",
                        finding.label.empty() ? "" : badge, escaped(finding.text));
  }
  return html;
}

}  // namespace

std::string as_html(const Page& page, const std::function<std::string(const Plot&)>& draw) {
  std::string contents;
  std::string body;
  for (std::size_t i = 0; i < page.sections.size(); ++i) {
    const Section& section = page.sections[i];
    contents += fmt::format("<a href=\"#section{}\">{}</a>\n", i + 1, escaped(section.title));
    body += fmt::format("<h2 id=\"section{}\">{}</h2>\n", i + 1, escaped(section.title));
    for (const Block& block : section.blocks) {
      body += std::visit(BlockWriter{draw}, block) + "\n";
    }
  }
  return fmt::format(
      "{0}<title>{1}</title>\n<h1>{1}</h1>\n<p>{2}</p>\n{3}<nav>{4}</nav>\n{5}</html>\n", head,
      escaped(page.title), escaped(page.summary), findings_html(page.findings), contents, body);
}

}  // namespace counterchain::report
