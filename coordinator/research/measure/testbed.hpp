#pragma once

#include "coordinator/job/job.hpp"
#include "coordinator/research/measure/configuration.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain {

// Where an experiment's configurations run.
class Testbed {
 public:
  // Without a pool, every configuration is simulated. `simulated` says how, for the record.
  Testbed(std::unique_ptr<Pool> pool, JobSettings settings, Json simulated = Json::object());
  virtual ~Testbed() = default;

  // Blank if everything is simulated.
  const PoolTraits& traits() const { return traits_; }
  // The most that a measured run can have.
  unsigned nodes() const { return pool_ ? static_cast<unsigned>(pool_->nodes().size()) : 0; }
  // How many of the first nodes are known to share this host's cores.
  unsigned nodes_on_this_host(unsigned first) const;
  // Unlike threads, they can be measured at a node speed under 1.
  bool has_workers() const { return pool_ && !traits_.is_in_process; }
  std::vector<Node> workers() const { return has_workers() ? pool_->nodes() : std::vector<Node>(); }
  // Names and values, for the record.
  Json facts() const;

  // Throws a usage error if the configuration cannot run here.
  void check(const Configuration& configuration) const;
  // For one job.
  virtual std::unique_ptr<Pool> pool_for(const Configuration& configuration, NodeCost cost,
                                         bool output_is_unused);
  JobSettings settings_for(const Configuration& configuration) const;

 private:
  std::unique_ptr<Pool> pool_;
  PoolTraits traits_;
  JobSettings settings_;
  Json simulated_;
};

}  // namespace counterchain
