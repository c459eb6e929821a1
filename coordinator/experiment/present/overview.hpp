#pragma once

#include "coordinator/experiment/measure/outcome.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain {

// Tables, plots and findings for any outcomes, which must outlive it.
class Overview {
 public:
  explicit Overview(const std::vector<Outcome>& outcomes);

  // What all the outcomes have in common.
  std::string caption() const;
  std::string shared_traits() const;
  // The traits that not all outcomes share, with that text for the timing.
  std::string name_for(const Outcome& outcome, const std::string& timing) const;
  // The names are for their files.
  report::Table times(std::string name) const;
  report::Table breakdown(std::string name) const;
  std::vector<report::Block> plots() const;
  std::vector<report::Finding> findings() const;

 private:
  // Outcomes that differ only in size and nodes.
  struct Family {
    std::string name;
    std::vector<const Outcome*> members;

    // These are in the order of their nodes, and of their sizes.
    std::vector<const Outcome*> at_largest_size() const;
    std::vector<const Outcome*> on_most_nodes() const;
  };

  report::Table table(std::string name, std::string title, const report::Row& header,
                      const std::function<report::Row(const Outcome&)>& cells) const;
  void add_plots(std::span<const Family> families, const std::string& suffix,
                 std::vector<report::Block>& to) const;
  void add_node_speed_plots(std::vector<report::Block>& to) const;

  const std::vector<Outcome>& outcomes_;
  OutcomeIndex index_;
  std::size_t least_runs_ = SIZE_MAX;
  std::size_t most_runs_ = 0;
  std::vector<std::string> shared_;
  std::vector<Family> families_;
};

}  // namespace counterchain
