#pragma once

#include <set>

#include "coordinator/experiment/measure/json_field.hpp"
#include "coordinator/experiment/paper/selection.hpp"

namespace counterchain {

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
