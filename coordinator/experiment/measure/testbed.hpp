#pragma once

#include <memory>

#include "coordinator/experiment/measure/configuration.hpp"
#include "coordinator/job/job.hpp"

namespace counterchain {

// Where an experiment's configurations run.
class Testbed {
 public:
  // Names and values, for the record.
  using Facts = std::vector<std::pair<std::string, std::string>>;

  virtual ~Testbed() = default;

  // "threads", "local" or "cluster". Empty if everything is simulated.
  virtual std::string_view placement() const = 0;
  // The most that a measured run can have.
  virtual unsigned nodes() const = 0;
  // How many of the first nodes are known to share this host's cores.
  virtual unsigned nodes_on_this_host(unsigned first) const = 0;
  // Whether a measured run can have a node speed under 1.
  virtual bool can_emulate() const = 0;
  // Empty for threads.
  virtual std::vector<Node> workers() const = 0;
  virtual Facts facts() const = 0;

  // Throws a usage error if the configuration cannot run here.
  virtual void check(const Configuration& configuration) const = 0;
  // For one job.
  virtual std::unique_ptr<Pool> pool_for(const Configuration& configuration,
                                         bool output_is_unused) = 0;
  virtual JobSettings settings_for(const Configuration& configuration) const = 0;
};

}  // namespace counterchain
