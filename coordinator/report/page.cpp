#include "coordinator/report/page.hpp"

#include <fmt/core.h>
#include <sodium/utils.h>

#include "coordinator/report/html.hpp"
#include "coordinator/report/page_files.hpp"
#include "coordinator/report/page_head.hpp"
#include "coordinator/report/summary_html.hpp"

namespace counterchain::report {
namespace {

// Browsers run no script in an image, so an SVG is shown as one.
std::string image_html(std::string_view type, ByteView content, std::string_view description) {
  std::string base64(sodium_base64_encoded_len(content.size(), sodium_base64_VARIANT_ORIGINAL), 0);
  sodium_bin2base64(base64.data(), base64.size(), content.data(), content.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  base64.pop_back();
  return fmt::format(R"(<img alt="{}" src="data:image/{};base64,{}">)", escaped(description), type,
                     base64);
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

std::string table_links(std::string_view stem) {
  return fmt::format(R"(<a href="tables/{0}.tex">LaTeX</a> <a href="tables/{0}.csv">CSV</a>)",
                     stem);
}

std::string plot_html(std::string_view svg, std::string_view title, std::string_view pdf_stem) {
  return fmt::format(
      R"(<figure class="plot">{}{}</figure>)", image_html("svg+xml", bytes_of(svg), title),
      pdf_stem.empty()
          ? ""
          : fmt::format(R"(<div class="files"><a href="plots/{}.pdf">PDF</a></div>)", pdf_stem));
}

struct BlockWriter {
  const PageFiles& files;
  const std::function<std::string(const Plot&)>& draw;
  const std::function<KeptFiles(const KeptPlot&)>& find_kept;

  std::string operator()(const std::string& paragraph) const {
    return fmt::format("<p>{}</p>", escaped(paragraph));
  }
  std::string operator()(const Table& table) const {
    return fmt::format(R"(<div class="table"><div class="title">{}</div>{}</div>)",
                       escaped(table.title), linked(table));
  }
  std::string operator()(const Details& details) const {
    return fmt::format(R"(<details class="table"><summary>{}</summary>{}</details>)",
                       escaped(details.table.title), linked(details.table));
  }
  std::string operator()(const Plot& plot) const {
    const std::string svg = draw(plot);
    return svg.empty()
               ? (*this)(fmt::format("Not drawn: {}. To draw it, run gnuplot on plots/{}.gp.",
                                     plot.title, files.stem_of(plot)))
               : plot_html(svg, plot.title, files.stem_of(plot));
  }
  std::string operator()(const KeptPlot& plot) const {
    const KeptFiles kept = find_kept ? find_kept(plot) : KeptFiles{};
    return kept.svg.empty()
               ? ""
               : plot_html(kept.svg, plot.title, kept.has_pdf ? file_stem(plot.name) : "");
  }
  std::string operator()(const Card& card) const { return card_html(card); }
  std::string operator()(const Network& network) const { return network_html(network); }
  std::string operator()(const Scores& scores) const { return scores_html(scores); }
  std::string operator()(const Gallery& gallery) const {
    std::string html = R"(<div class="gallery">)";
    for (const Image& image : gallery.images) {
      html += fmt::format("<figure>{}<figcaption>{}</figcaption></figure>",
                          image_html("png", image.png, image.caption), escaped(image.caption));
    }
    return html + "</div>";
  }

  std::string linked(const Table& table) const {
    return fmt::format(R"({}<div class="files">{}</div>)", table_html(table),
                       table_links(files.file_of(table).stem));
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

std::string unshown_html(const std::vector<Table>& tables, const PageFiles& files) {
  std::string links;
  for (const Table& table : tables) {
    const TableFile& file = files.file_of(table);
    links +=
        fmt::format("{}{} ({})", links.empty() ? "" : ", ",
                    escaped(table.title.empty() ? file.stem : table.title), table_links(file.stem));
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

std::string as_html(const Page& page, const std::function<std::string(const Plot&)>& draw,
                    const std::function<KeptFiles(const KeptPlot&)>& find_kept) {
  const PageFiles files(page);
  const BlockWriter writer{files, draw, find_kept};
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
      findings_html(page.findings), contents, body, unshown_html(page.unshown, files));
}

}  // namespace counterchain::report
