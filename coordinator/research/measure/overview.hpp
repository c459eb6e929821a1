#pragma once

#include "coordinator/research/measure/record.hpp"

namespace counterchain {

// How the figures were made, and where. `summary` is the content of results.json.
report::Section method_section(const Json& summary);

// What a reader must know before trusting these times.
std::vector<std::string> warnings_about(const std::vector<Outcome>& outcomes);

// A sentence with a space before it if the run was interrupted, and otherwise nothing.
inline std::string_view note_if_unfinished(const Json& summary) {
  return is_unfinished(summary) ? " The run was not finished." : "";
}

// Writes the report, and says where it is.
void publish(const report::Page& page, const report::Directory& directory);

// Tables, plots and findings for any outcomes, which must outlive it.
class Overview {
 public:
  explicit Overview(const std::vector<Outcome>& outcomes);

  // What all the outcomes have in common.
  std::string caption() const;
  std::string shared_traits() const;
  // The traits that not all outcomes share, with those words for the timing.
  std::string name_for(const Outcome& outcome,
                       std::string (*timing)(const Outcome&) = timing_of) const;
  // The names are for their files.
  report::Table times(std::string name) const;
  report::Table breakdown(std::string name) const;
  std::vector<report::Block> plots() const;
  std::vector<report::Finding> findings() const;

 private:
  static Outcomes at_largest_size(Outcomes family);

  report::Table table(std::string name, std::string title, const report::Row& header,
                      const std::function<report::Row(const Outcome&, const Gains&)>& cells) const;
  void add_plots(std::span<const Outcomes> families, const std::string& suffix,
                 std::vector<report::Block>& to) const;
  report::Plot node_speed_plot(std::span<const Outcomes> lines, const std::string& suffix) const;

  std::map<const Outcome*, Gains> gains_;
  std::size_t least_runs_ = SIZE_MAX;
  std::size_t most_runs_ = 0;
  bool has_flaws_ = false;
  std::vector<std::string> shared_;
  // Outcomes that differ only in size and nodes, in the order of those.
  std::vector<Outcomes> families_;
};

// Prints a sweep's tables, and writes its report. `summary` is the content of results.json.
void report_sweep(const std::vector<Outcome>& outcomes, const Json& summary,
                  const report::Directory& directory);

}  // namespace counterchain
