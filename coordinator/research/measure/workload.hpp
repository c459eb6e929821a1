#pragma once

#include <optional>

#include "coordinator/engine/experiments.hpp"
#include "coordinator/research/measure/configuration.hpp"

namespace counterchain {

// Throws a usage error unless an experiment of that size fits in this host's memory.
void check_memory_for(std::uint64_t bytes);

// The same bytes for the same seed, on any machine.
Bytes seeded_data(std::uint64_t size, std::uint64_t seed);

// Runs jobs from memory to memory, on the front of one plaintext.
class Workload {
 public:
  // The seed gives the keys and IVs of raw messages.
  Workload(Bytes plaintext, std::uint64_t seed) : plaintext_(std::move(plaintext)), seed_(seed) {}

  std::uint64_t seed() const { return seed_; }

  // Does all that must not be timed. With `for_check`, check() may follow the run.
  void prepare(const Configuration& configuration, bool for_check);
  JobStats run(Pool& pool, JobSettings settings);
  // Throws unless the output is what one thread gives without any scheduler.
  void check();

 private:
  // Never shrinks, so no run pays for clearing memory or for page faults.
  struct ReusedOutput final : Output {
    bool seekable() const override { return true; }
    void write(std::uint64_t offset, ByteView bytes) override;
    void resize(std::uint64_t new_size) override { size = new_size; }

    Bytes room;
    std::uint64_t size = 0;
  };

  ByteView plaintext() const { return ByteView(plaintext_).first(configuration_.bytes); }

  // Made when first needed, and kept while the scheme and size stay.
  ByteView ciphertext();

  Bytes plaintext_;
  std::uint64_t seed_;
  Configuration configuration_;
  KeyedMessage message_;
  std::optional<Bytes> ciphertext_;
  ReusedOutput output_;
};

}  // namespace counterchain
