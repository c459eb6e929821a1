#include "coordinator/research/papers/scheme_traits.hpp"

#include <fmt/format.h>

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/papers/selection.hpp"

namespace counterchain {
namespace {

// Those that the audit's message needs one after another. Block keys add no call.
double calls_on(unsigned nodes, const Scheme& scheme) {
  const SchemeNames names = scheme.names();
  return static_cast<double>(
      calls_on_critical_path({.cipher = names.cipher,
                              .mode = names.mode,
                              .processes = has_processes(names.mode) ? names.processes : 0,
                              .padding = Padding::none,
                              .bytes = audit::message_blocks * scheme.cipher().block_size,
                              .nodes = nodes}));
}

std::string passes_of(const Scheme& scheme) {
  return fmt::format("{:.2f}", calls_on(1, scheme) / audit::message_blocks);
}

std::string parallelism_of(const Scheme& scheme) {
  return fmt::format("{:.2f}", calls_on(1, scheme) / calls_on(8, scheme));
}

std::string iv_bytes_of(const Scheme& scheme) { return std::to_string(scheme.sizes().sealed_iv); }

std::string added_bytes_of(const Scheme& scheme) {
  return std::to_string(scheme.message_size(Padding::pkcs7, 1) - 1);
}

std::string block_bits_of(const Scheme& scheme) {
  std::set<std::size_t> bits;
  for (const Cipher& cipher : ciphers()) {
    if (suits(scheme.mode(), cipher)) {
      bits.insert(8 * cipher.block_size);
    }
  }
  return fmt::format("{}", fmt::join(bits, " or "));
}

constexpr SchemeTrait all_scheme_traits[]{{"passes", passes_of},
                                          {"parallelism", parallelism_of},
                                          {"iv-bytes", iv_bytes_of},
                                          {"added-bytes", added_bytes_of},
                                          {"block-bits", block_bits_of}};

}  // namespace

std::span<const SchemeTrait> scheme_traits() { return all_scheme_traits; }

}  // namespace counterchain
