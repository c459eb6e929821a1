#include "coordinator/experiment/paper/selection.hpp"

#include <algorithm>

namespace counterchain {

bool Selection::allows(const Configuration& configuration) const {
  const auto among = [](const auto& list, const auto& value) {
    return list.empty() || std::ranges::count(list, value) != 0;
  };
  const auto has_processes = [&](unsigned count) {
    Configuration other = configuration;
    other.processes = count;
    return in_usual_terms(other) == configuration;
  };
  return among(ciphers, configuration.cipher) && among(modes, configuration.mode) &&
         among(block_keys, configuration.block_keys) && among(kernels, configuration.kernel) &&
         among(directions, configuration.direction) && among(sizes, configuration.bytes) &&
         among(nodes, configuration.nodes) &&
         full_copy.value_or(false) == configuration.full_copy &&
         configuration.bytes >= least_size && configuration.bytes <= most_size &&
         (processes.empty() ? configuration.processes == 0
                            : std::ranges::any_of(processes, has_processes));
}

Configuration Selection::applied_to(Configuration configuration) const {
  const auto set = [](auto& field, const auto& list) { field = list.empty() ? field : list[0]; };
  set(configuration.cipher, ciphers);
  set(configuration.mode, modes);
  set(configuration.block_keys, block_keys);
  set(configuration.processes, processes);
  set(configuration.kernel, kernels);
  set(configuration.direction, directions);
  set(configuration.bytes, sizes);
  set(configuration.nodes, nodes);
  configuration.full_copy = full_copy.value_or(configuration.full_copy);
  return in_usual_terms(configuration);
}

Configuration in_usual_terms(Configuration configuration) {
  if (configuration.processes != 0 && (configuration.processes == configuration.usual_processes() ||
                                       !has_processes(configuration.mode))) {
    configuration.processes = 0;
  }
  return configuration;
}

std::vector<Comparison::Pair> Comparison::pairs_for(const Configuration& configuration) const {
  // Processes that were asked for stay, whatever the nodes become.
  Configuration from = configuration;
  if (const unsigned used = from.usual_processes();
      from.processes == 0 && std::ranges::count(at.processes, used) != 0) {
    from.processes = used;
  }
  std::vector<Pair> pairs{{configuration, against.applied_to(from)}};
  for (const Rival& rival : rivals) {
    pairs.push_back({rival.at.applied_to(from), rival.against.applied_to(from)});
  }
  return pairs;
}

}  // namespace counterchain
