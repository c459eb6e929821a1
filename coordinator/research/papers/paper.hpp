#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "coordinator/research/papers/selection.hpp"

namespace counterchain {

enum class Finding { confirmed, conditional, refuted, inconclusive, fitted, not_testable };

inline constexpr std::array all_findings{Finding::confirmed, Finding::conditional,
                                         Finding::refuted,   Finding::inconclusive,
                                         Finding::fitted,    Finding::not_testable};

std::string_view name_of(Finding finding);

// What a figure must meet.
struct Bounds {
  std::optional<double> least{};
  std::optional<double> most{};

  static Bounds around(double value, const Figure& figure) {
    return {value - figure.tolerance_at(value), value + figure.tolerance_at(value)};
  }

  bool any() const { return least || most; }
  // Confirmed if the whole interval is within them, refuted if none of it is.
  Finding finding_for(const Estimate& estimate) const;
  // How far inside them the value is. Negative if it is outside.
  double margin_of(double value) const;
  // Such as "at least 84%".
  std::string text(std::string_view suffix) const;
};

// Something that a paper says, and what this run makes of it.
struct Claim {
  // A sentence, without its full stop.
  std::string claim{};
  // The paper's figure or words.
  std::string reported{};
  // Ours, and how sure it is. These and all the texts below but `brief` are whole sentences.
  std::string observed{};
  std::string certainty{};
  // Ours in other metrics and on other hardware, which decide nothing.
  std::string asides{};
  // Ours in a few words, such as "measured: 1.92× as fast". Or empty.
  std::string brief{};
  // What ours compares, in a few words, where the claim does not say.
  std::string comparing{};
  // How the finding follows from what was observed, and the paper's words behind that.
  std::string rule{};
  std::string source{};
  // "measured", "simulated", or "argument" if reasoning or counting settles it.
  std::string timing = "measured";
  Finding finding = Finding::not_testable;
  std::optional<Estimate> estimate{};
  Bounds bounds{};
  // How ours lies to the paper's figure: "matches", "above", "below" or "unclear". Or empty.
  std::string agreement{};
  // On which hardware it holds, if that matters.
  std::string condition{};
  std::string note{};
  // The finding rests on workers that behaved as slower machines.
  bool emulated = false;
  // It rests on what we assume of the paper's hardware.
  bool assumes_hardware = false;
};

// An entry of claims.json.
Json json_of(const Claim& claim, std::string_view paper);

// One of a paper's tables or figures.
struct Exhibit {
  struct Column {
    std::string label;
    Comparison comparison;
    // The paper's values, by row.
    std::map<std::uint64_t, double> printed{};
  };

  // Names its files. Without one it has no plot.
  std::string plot;
  bool drawn = true;
  std::string title;
  bool rows_are_nodes = false;
  bool in_terminal = false;
  // One end-to-end plot shows both kinds of hardware, and the exhibit comes first.
  bool headline = false;
  // Without one its table has compute time too, and its plot is end to end.
  std::optional<Metric> metric{};
  std::vector<Column> columns{};
};

// A paper's table or figures of what its schemes do, beside what we find of them.
struct AuditExhibit {
  struct Column {
    std::string label;
    SchemeNames scheme;
  };
  struct Row {
    // The paper's name for it, and what our value is.
    std::string title;
    std::string measure;
    // The name of an audit check, or of a scheme's trait.
    std::string check;
    // Names the files of the check's plot. Without one nothing of it is drawn.
    std::string plot;
    // What the paper says of each column, or empty.
    std::vector<std::string> printed;
  };

  // Names its table's files.
  std::string name;
  std::string title;
  std::string note;
  std::vector<Column> columns;
  std::vector<Row> rows{};
};

// How a claim about speed is judged.
struct SpeedTest {
  // What the paper's figure is to the claim's bounds.
  enum class Rule { matches, at_least_as_good, fitted };

  Comparison comparison;
  Metric metric = end_to_end;
  // The bounds apply to every configuration selected, and not just to their mean.
  bool each = false;
  // The paper's figure.
  std::optional<double> value{};
  std::optional<Rule> rule{};
  // Asks for the size from which the figure stays above this.
  std::optional<double> crossover{};
  // What a sentence calls the comparison's rivals.
  std::string rivals_name{};
};

// How a claim about security is judged: by the grades of these checks, or by the claim's bounds.
struct AuditTest {
  SchemeNames scheme;
  std::vector<std::string> checks;
  // The claim is that the scheme does better than this one.
  std::optional<SchemeNames> against{};
  // Their results are shown too, and decide nothing.
  std::vector<SchemeNames> beside{};
};

struct Assertion {
  // As far as the paper's file gives it. With no test, an argument has settled it.
  Claim claim;
  std::variant<std::monostate, SpeedTest, AuditTest> test{};
};

// A paper's headline saving, which is timed again at many node speeds.
struct Reach {
  Configuration at;
  Configuration against;
  // In percent: the paper's figure, and the least that counts as its result.
  double reported = 0;
  double least = 0;
  std::vector<std::string> links;
  std::string note;
};

// The nodes of a paper that had a network.
struct Hardware {
  // Their speed at one scheme. At others they are slower than this host by the same factor.
  Configuration reference;
  double bytes_per_second = 0;
  // Where that figure comes from.
  std::string basis;
  // Other speeds and links that the paper does not rule out.
  std::vector<double> possible_rates{};
  std::vector<std::string> possible_links{};
  // What real workers emulate. All the studies would take hours on the real clock.
  std::vector<Selection> emulated{};
  std::optional<Selection> timeline{};
  std::optional<Reach> reach{};
};

struct Paper {
  std::string name;
  std::string title;
  // What the paper did, and what we had to assume.
  std::vector<std::string> setting{};
  // The speed of its network. Empty if it ran on one host.
  std::string link{};
  unsigned repeats = 0;
  // In which it counts sizes.
  std::string unit = "bytes";
  std::uint64_t unit_bytes = 1;
  // What its studies run, in full and under --quick: each once, as if measured.
  std::vector<Configuration> studied{};
  std::vector<Configuration> quick{};
  std::vector<Exhibit> exhibits{};
  std::vector<AuditExhibit> audits{};
  std::vector<Assertion> claims{};
  std::optional<Hardware> hardware{};
  // What it was read from.
  Json definition{};

  // Its number of nodes, or its size in the paper's unit.
  std::uint64_t row_in(const Exhibit& exhibit, const Configuration& of) const {
    return exhibit.rows_are_nodes ? of.nodes : of.bytes / unit_bytes;
  }
};

// Only a run needs this host to have the paper's kernels.
enum class PaperUse { to_run, to_report };

// Refuses whatever it would otherwise ignore, or could not run or judge.
Paper read_paper(const JsonField& root, PaperUse use);

// Read from the files in papers/, which are built in.
const std::vector<Paper>& papers();

// Throws a usage error that names the file and the place.
Paper load_paper(const std::string& path);

}  // namespace counterchain
