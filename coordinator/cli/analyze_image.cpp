#include <fmt/core.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/program/program.hpp"
#include "coordinator/analysis/audit/picture_statistics.hpp"
#include "coordinator/analysis/significance.hpp"
#include "coordinator/cli/analyze.hpp"
#include "coordinator/report/table.hpp"

namespace counterchain {
namespace {

// One result in both forms.
struct ImageAnalysis {
  Json json;
  std::string text;
};

// A part that was left unencrypted must not pass unseen.
audit::Picture load_whole_picture(const std::string& path) {
  audit::Picture picture = audit::load_picture(path, 1);
  const auto refuse = [&](std::string_view part, const char* hint) {
    throw Error(Failure::usage,
                fmt::format("{} has {}, which would not be measured", printable(path), part), hint);
  };
  if (picture.left_out.pages) {
    refuse("further pages or frames",
           "measure each alone; `convert FILE +adjoin page-%d.png` parts them");
  }
  if (picture.left_out.alpha) {
    refuse("an alpha channel that varies",
           "measure each part alone; `convert FILE -alpha off colours.png` and `convert FILE "
           "-alpha extract alpha.png` make them");
  }
  return picture;
}

ImageAnalysis measure_picture(const audit::Picture& picture) {
  const Histogram histogram(picture.samples);
  ImageAnalysis found{.text = lines_of(histogram)};
  found.json = fields_of(histogram);
  for (const audit::Neighbour& neighbour : audit::neighbours) {
    const double coefficient = or_nan(correlation_with(neighbour, picture).coefficient());
    found.json[fmt::format("{}_correlation", neighbour.direction)] = coefficient;
    found.text +=
        fmt::format("{:<20}{:<11}{}\n", &neighbour == audit::neighbours.data() ? "Correlation" : "",
                    neighbour.direction, report::number(coefficient, 4));
  }
  found.json["histogram"] = histogram.counts();
  return found;
}

std::string pass_or_fail(bool passes) {
  return std::string(name_of(passes ? Grade::pass : Grade::fail));
}

void add_difference(const audit::Difference& difference, ImageAnalysis& found) {
  const auto percent = [](double fraction) { return fmt::format("{:.4f}%", 100 * fraction); };
  found.json["npcr"] = difference.npcr();
  found.json["uaci"] = difference.uaci;
  report::Table table{
      .title = fmt::format("Critical values for {} samples (Wu, Noonan and Agaian, 2011)",
                           difference.samples),
      .header = {"Level", "Least NPCR", "Verdict", "Least UACI", "Most UACI", "Verdict"}};
  for (const double level : audit::usual_levels) {
    const audit::CriticalValues critical = audit::critical_values(difference.samples, level);
    const std::string npcr = pass_or_fail(difference.npcr() >= critical.least_npcr);
    const std::string uaci = pass_or_fail(difference.uaci >= critical.least_uaci &&
                                          difference.uaci <= critical.most_uaci);
    found.json["critical_values"].push_back({{"level", level},
                                             {"least_npcr", critical.least_npcr},
                                             {"npcr_verdict", npcr},
                                             {"least_uaci", critical.least_uaci},
                                             {"most_uaci", critical.most_uaci},
                                             {"uaci_verdict", uaci}});
    table.rows.push_back({fmt::format("{}", level), percent(critical.least_npcr), npcr,
                          percent(critical.least_uaci), percent(critical.most_uaci), uaci});
  }
  found.text +=
      fmt::format("NPCR                {}\nUACI                {}\n\n{}",
                  percent(difference.npcr()), percent(difference.uaci), report::as_text(table));
}

ImageAnalysis measure_pair(const audit::Picture& picture,
                           const std::optional<audit::Picture>& other) {
  ImageAnalysis found = measure_picture(picture);
  if (other) {
    add_difference(difference_of(picture, *other), found);
  }
  return found;
}

// Papers give these, and pooled channels can hide a fault in each.
void add_channels(const audit::Picture& picture, const std::optional<audit::Picture>& other,
                  ImageAnalysis& found) {
  constexpr std::array names{"red", "green", "blue"};
  for (std::size_t colour = 0; colour < names.size(); ++colour) {
    ImageAnalysis one = measure_pair(picture.channel(colour),
                                     other ? std::optional(other->channel(colour)) : std::nullopt);
    one.json["channel"] = names[colour];
    found.json["by_channel"].push_back(one.json);
    found.text += fmt::format("\nChannel             {}\n{}", names[colour], one.text);
  }
}

}  // namespace

void analyze_image(const Options& options) {
  options.refuse({"bits", "bytes", "sequences", "sequence-bits"}, "does not go with --image");
  if (!options.operands().empty()) {
    throw Error(Failure::usage, "--image names the input, so no other file can follow",
                "name a second picture with --against");
  }
  const audit::Picture picture = load_whole_picture(options.text("image"));
  std::optional<audit::Picture> other;
  if (options.has("against")) {
    other = load_whole_picture(options.text("against"));
    if (other->width != picture.width || other->height != picture.height) {
      throw Error(Failure::usage,
                  fmt::format("--image has {} by {} pixels, and --against has {} by {}",
                              picture.width, picture.height, other->width, other->height),
                  "NPCR and UACI need two pictures of one size");
    }
  }
  ImageAnalysis found = measure_pair(picture, other);
  if (picture.channels != 1) {
    add_channels(picture, other, found);
  }
  Json json{{"width", picture.width}, {"height", picture.height}, {"channels", picture.channels}};
  json.update(found.json);
  print(options.is_on("json")
            ? json_text(json)
            : fmt::format("Picture             {}\n{}", picture.description(), found.text));
}

}  // namespace counterchain
