#pragma once

#include "coordinator/experiment/measure/configuration.hpp"
#include "coordinator/experiment/measure/json_field.hpp"

namespace counterchain {

struct Platform {
  // Of the runs that are simulated.
  std::string link;
  double node_speed = 1;

  bool operator==(const Platform&) const = default;

  bool ran(const Configuration& of) const {
    return of.node_speed == node_speed && (!of.simulated() || of.link == link);
  }
};

// What a paper's rows do not say of their run.
struct Setup {
  // The paper had a network, and the measured runs have none.
  bool lacks_network = false;
  // If the paper has hardware: what stands for it, and the other platforms that were tried.
  std::optional<Platform> own{};
  std::vector<Platform> range{};
  // The bytes a second that a node speed of 1 gives, at the scheme that defines the hardware.
  double host_rate = 0;
  // The user gave the node speed.
  bool overridden = false;
};

Json json_of(const Setup& setup);
Setup setup_in(const JsonField& object);

}  // namespace counterchain
