#include "coordinator/research/measure/workload.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "common/base/units.hpp"

namespace counterchain {
namespace {

auto identity_of_ciphertext(const Configuration& of) {
  return std::tuple(of.cipher, of.mode, of.block_keys, of.scheme().processes(), of.sealed,
                    of.padding, of.bytes);
}

}  // namespace

void check_memory_for(std::uint64_t bytes) {
  // The plaintext, the ciphertext, the output, and at worst all tasks and replies at once.
  constexpr std::uint64_t copies = 5;
  const std::uint64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (bytes > memory / copies) {
    throw Error(Failure::usage,
                fmt::format("an experiment on {} is held in memory, and this host has room for {}",
                            format_size(bytes), format_size(memory / copies)),
                "use smaller sizes");
  }
}

Bytes seeded_data(std::uint64_t size, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Bytes data(size + sizeof seed);
  for (std::size_t at = 0; at < size; at += sizeof seed) {
    store_le64(random(), &data[at]);
  }
  data.resize(size);
  return data;
}

void Workload::ReusedOutput::write(std::uint64_t offset, ByteView bytes) {
  copy_bytes(bytes, MutableBytes(room).subspan(offset));
}

void Workload::prepare(const Configuration& configuration, bool for_check) {
  if (configuration_.cipher.empty() ||
      identity_of_ciphertext(configuration) != identity_of_ciphertext(configuration_)) {
    const Scheme scheme = configuration.scheme();
    if (configuration.sealed) {
      message_ = create_container(scheme, default_segment_size,
                                  {.keys = {UserKey(Secret::random(key_size_in_text))}});
    } else {
      message_ = RawMessage{scheme, Secret(seeded_data(scheme.cipher().key_size, seed_ + 1)),
                            seeded_data(scheme.sizes().least_iv, seed_ + 2), configuration.padding};
    }
    ciphertext_.reset();
  }
  configuration_ = configuration;
  if (configuration.direction == Direction::decrypt) {
    ciphertext();
  }
  const std::size_t size = ciphertext_size(message_, configuration.bytes);
  output_.room.resize(std::max(output_.room.size(), size));
  output_.size = 0;
  // What the last run left there would pass the check.
  if (for_check) {
    std::ranges::fill(MutableBytes(output_.room).first(size), 0);
  }
}

JobStats Workload::run(Pool& pool, JobSettings settings) {
  const bool encrypts = configuration_.direction == Direction::encrypt;
  settings.kernel = configuration_.kernel;
  return run_on({pool, std::move(settings)}, message_, configuration_.direction,
                encrypts ? plaintext() : ciphertext(), output_);
}

void Workload::check() {
  const bool encrypts = configuration_.direction == Direction::encrypt;
  if (text_of(ByteView(output_.room).first(output_.size)) !=
      text_of(encrypts ? ciphertext() : plaintext())) {
    throw Error(Failure::workers,
                fmt::format("{} gave wrong bytes for {} on {} with the {} kernel",
                            configuration_.scheme().description(), size_name(configuration_.bytes),
                            nodes_name(configuration_.nodes), configuration_.kernel),
                "`counterchain encrypt --recheck` names a worker that computes wrongly");
  }
}

ByteView Workload::ciphertext() {
  if (!ciphertext_) {
    ciphertext_ = reference_ciphertext(message_, plaintext());
  }
  return *ciphertext_;
}

}  // namespace counterchain
