#include <algorithm>

#include "common/base/units.hpp"
#include "coordinator/cli/analysis.hpp"
#include "coordinator/research/audit/picture/measures.hpp"
#include "coordinator/research/audit/picture/picture_file.hpp"
#include "coordinator/research/report/table.hpp"

namespace counterchain {
namespace {

using audit::ChannelNames;
using audit::Pages;
using audit::Picture;

void add_difference(const audit::Difference& difference, Analysis& found) {
  const auto percent = [](double fraction) { return fmt::format("{:.4f}%", 100 * fraction); };
  found.json["npcr"] = difference.npcr();
  found.json["uaci"] = difference.uaci();
  report::Table table{
      .title = fmt::format("Critical values for {} samples (Wu, Noonan and Agaian, 2011)",
                           difference.samples),
      .header = {"Level", "Least NPCR", "Verdict", "Least UACI", "Most UACI", "Verdict"}};
  for (const double level : audit::usual_levels) {
    const audit::CriticalValues critical = difference.critical_values(level);
    const std::string npcr(name_of(pass_if(difference.npcr() >= critical.least_npcr)));
    const std::string uaci(name_of(pass_if(difference.uaci() >= critical.least_uaci &&
                                           difference.uaci() <= critical.most_uaci)));
    found.json["critical_values"].push_back({{"level", level},
                                             {"least_npcr", critical.least_npcr},
                                             {"npcr_verdict", npcr},
                                             {"least_uaci", critical.least_uaci},
                                             {"most_uaci", critical.most_uaci},
                                             {"uaci_verdict", uaci}});
    table.rows.push_back({fmt::format("{}", level), percent(critical.least_npcr), npcr,
                          percent(critical.least_uaci), percent(critical.most_uaci), uaci});
  }
  found.add_line("NPCR", percent(difference.npcr()));
  found.add_line("UACI", percent(difference.uaci()));
  found.text += "\n" + report::as_text(table);
}

// Grey is compared with each channel of a colour.
ChannelNames channels_to_compare(const Picture& one, const Picture& other) {
  ChannelNames names = telling_channels(one);
  if (const ChannelNames others = telling_channels(other);
      names.front() == "grey" && others.front() != "grey") {
    names = others;
  }
  if (names.back() != "alpha" && one.with_channels({"alpha"}) != other.with_channels({"alpha"})) {
    names.emplace_back("alpha");
  }
  return names;
}

// Of the pages together: in that channel, or else in all that tell something. `others` may be
// empty.
void add_pixels(std::span<const Picture> pages, std::span<const Picture> others,
                const ChannelNames& only, Analysis& found) {
  Pages measured;
  audit::Difference difference{pages.front().maximum};
  for (std::size_t i = 0; i < pages.size(); ++i) {
    measured.push_back(pages[i].with_channels(only.empty() ? telling_channels(pages[i]) : only));
    if (!others.empty()) {
      const ChannelNames names = only.empty() ? channels_to_compare(pages[i], others[i]) : only;
      difference.add(pages[i].with_channels(names).samples, others[i].with_channels(names).samples);
    }
  }
  const Histogram histogram = histogram_of(measured);
  add_histogram(histogram, "sample", found);
  for (const audit::Neighbour& neighbour : audit::neighbours) {
    const double coefficient = or_nan(correlation_with(neighbour, measured).coefficient());
    found.json[fmt::format("{}_correlation", neighbour.direction)] = coefficient;
    found.add_line(&neighbour == audit::neighbours.data() ? "Correlation" : "",
                   fmt::format("{:<11}{}", neighbour.direction, report::number(coefficient, 4)));
  }
  // Those of each slice of a deep stack would fill the memory.
  if (!found.is_of_one_page) {
    found.json["histogram"] = histogram.counts();
  }
  if (!others.empty()) {
    add_difference(difference, found);
  }
}

void add_part(const char* list, const Analysis& part, Analysis& whole) {
  whole.json[list].push_back(part.json);
  whole.text += "\n" + part.text;
}

// Returns the channels that tell something.
ChannelNames add_shape(const Picture& page, Analysis& found) {
  const ChannelNames names = telling_channels(page);
  found.json.update({{"width", page.width},
                     {"height", page.height},
                     {"channels", names.size()},
                     {"maximum", page.maximum}});
  found.add_line("Picture",
                 Picture{page.width, page.height, names.size(), {}, page.maximum}.description());
  return names;
}

void add_page(std::span<const Picture> page, std::span<const Picture> other, Analysis& found) {
  const ChannelNames names = add_shape(page.front(), found);
  add_pixels(page, other, {}, found);
  // Papers give each channel, and pooled channels can hide a fault in each.
  for (const std::string_view name : names.size() > 1 ? names : ChannelNames()) {
    Analysis one{.json = {{"channel", name}}, .is_of_one_page = found.is_of_one_page};
    one.add_line("Channel", name);
    add_pixels(page, other, {name}, one);
    add_part("by_channel", one, found);
  }
}

void require_comparable(const Pages& pages, const Pages& others) {
  const auto require_same = [](const std::string& one, const std::string& other) {
    if (one != other) {
      throw Error(Failure::usage, fmt::format("--image has {}, and --against has {}", one, other),
                  "NPCR and UACI need two pictures of one size and depth");
    }
  };
  const auto count_of = [](const Pages& all) { return counted(all.size(), "page"); };
  const auto form_of = [](const Picture& page) {
    return fmt::format("{} by {} pixels{} with a maximum of {}", page.width, page.height,
                       page.is_cmyk ? " in CMYK" : "", page.maximum);
  };
  require_same(count_of(pages), count_of(others));
  for (std::size_t i = 0; i < pages.size(); ++i) {
    require_same(form_of(pages[i]), form_of(others[i]));
  }
}

// Only if all are like that, since a dull picture of 16 bits may be compared with its ciphertext.
bool narrow_if_widened(Pages& pages, Pages& others) {
  if (!std::ranges::all_of(pages, audit::fits_eight_bits) ||
      !std::ranges::all_of(others, audit::fits_eight_bits)) {
    return false;
  }
  const bool was_wide = std::ranges::max_element(pages, {}, &Picture::maximum)->maximum > UINT8_MAX;
  std::ranges::for_each(pages, audit::narrow_to_eight_bits);
  std::ranges::for_each(others, audit::narrow_to_eight_bits);
  return was_wide;
}

}  // namespace

Analysis analyze_image(const Options& options) {
  options.refuse({"bits", "bytes", "sequences", "sequence-bits"}, "does not go with --image");
  if (!options.operands().empty()) {
    throw Error(Failure::usage, "--image names the input, so no other file can follow",
                "name a second picture with --against");
  }
  const auto pages_in = [&](std::string_view flag) {
    return options.has(flag) ? audit::load_picture(*open_input(options.text(flag))).pages : Pages();
  };
  Pages pages = pages_in("image");
  Pages others = pages_in("against");
  Analysis found{{{"pages", pages.size()}}};
  if (narrow_if_widened(pages, others)) {
    found.add_line("Depth", "8 bits, since each sample of 16 only repeats a byte");
  }
  if (!others.empty()) {
    require_comparable(pages, others);
  }
  if (pages.size() == 1) {
    add_page(pages, others, found);
    return found;
  }
  found.add_line("Pages", std::to_string(pages.size()));
  add_shape(pages.front(), found);
  if (std::ranges::count(pages, pages.front().maximum, &Picture::maximum) == std::ssize(pages)) {
    add_pixels(pages, others, {}, found);
  }
  for (std::size_t i = 0; i < pages.size(); ++i) {
    Analysis one{.json = {{"page", i + 1}}, .is_of_one_page = true};
    one.add_line("Page", std::to_string(i + 1));
    add_page({&pages[i], 1}, others.empty() ? std::span<Picture>() : std::span(&others[i], 1), one);
    add_part("by_page", one, found);
  }
  return found;
}

}  // namespace counterchain
