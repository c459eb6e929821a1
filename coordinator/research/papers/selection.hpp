#pragma once

#include <array>
#include <limits>
#include <set>

#include "coordinator/research/measure/json_field.hpp"
#include "coordinator/research/measure/outcome.hpp"

namespace counterchain {

// Picks configurations. An empty list allows any value, but for the processes only the usual one.
struct Selection : Grid {
  std::optional<bool> full_copy{};
  std::uint64_t least_size = 0;
  std::uint64_t most_size = std::numeric_limits<std::uint64_t>::max();

  bool allows(const Configuration& configuration) const;
  // With each field that has a list here set to that list's first value.
  Configuration applied_to(Configuration configuration) const;
};

// With zero for its processes, if it has the usual number.
Configuration in_usual_terms(Configuration configuration);

// What a figure is taken from.
struct Metric {
  std::string_view name;
  std::string_view phrase;
  // Null for what is counted.
  double Sample::* time;

  bool operator==(const Metric& other) const { return time == other.time; }
};

inline constexpr Metric end_to_end{"end to end", "end to end", &Sample::wall};
inline constexpr Metric compute_time{"compute", "in compute time", &Sample::compute};
inline constexpr Metric cipher_calls{"calls", "counting cipher calls", nullptr};
inline constexpr std::array metrics{end_to_end, compute_time, cipher_calls};

// A figure for each configuration selected.
struct Comparison {
  struct Rival {
    Selection at;
    Selection against;
  };
  struct Pair {
    Configuration at;
    Configuration baseline;
  };

  Selection at;
  // Turns a configuration into its baseline.
  Selection against{};
  // The baseline is a program on one host, so only its compute time counts.
  bool against_one_host = false;
  const Figure* figure = nullptr;
  // Each turns a configuration into another pair. The greatest of their figures is subtracted.
  std::vector<Rival> rivals{};

  // Its own first, and then those of the rivals.
  std::vector<Pair> pairs_for(const Configuration& configuration) const;
};

// Throws a usage error unless its calls can be counted.
void check_countable(const Configuration& configuration);

// The block-cipher calls that an encryption must make one after another, on that many nodes.
std::uint64_t calls_on_critical_path(const Configuration& configuration);

// Reads the parts of a paper's file that pick configurations. Each part takes what it does not
// say from a more general one, and counts sizes in units of that many bytes.
class SelectionReader {
 public:
  explicit SelectionReader(std::uint64_t unit_bytes) : unit_bytes_(unit_bytes) {}

  std::vector<std::uint64_t> sizes(const JsonField& object, std::string_view key,
                                   std::vector<std::uint64_t> general = {}) const;
  Selection selection(const JsonField& object, Selection general,
                      std::vector<std::string_view> other_keys = {}) const;
  // With one value for each key.
  Selection change(const JsonField& object, Selection general = {},
                   std::vector<std::string_view> other_keys = {}) const;
  // From the keys `at`, `against`, `figure` and `rivals`.
  Comparison comparison(const JsonField& object, Comparison general) const;

 private:
  std::uint64_t unit_bytes_;
};

SchemeNames scheme_in(const JsonField& object);
Metric metric_in(const JsonField& word);

// Those of the studied ones that it allows. Refuses it if there are none.
std::vector<Configuration> selected_by(const Selection& selection, const JsonField& place,
                                       const std::set<Configuration>& studied);
// Refuses one whose figure does not suit it, or that needs a run which no study makes.
void check_comparison(const Comparison& comparison, const Metric& metric, const JsonField& place,
                      const std::set<Configuration>& studied);

}  // namespace counterchain
