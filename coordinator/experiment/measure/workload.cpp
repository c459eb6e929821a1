#include "coordinator/experiment/measure/workload.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "common/base/units.hpp"
#include "common/container/geometry.hpp"
#include "common/mode/message.hpp"
#include "common/segment/segment.hpp"
#include "coordinator/job/open_job.hpp"
#include "coordinator/job/seal_job.hpp"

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
    message_ = {scheme, Secret(seeded_data(scheme.cipher().key_size, seed_ + 1)),
                seeded_data(scheme.sizes().least_iv, seed_ + 2), configuration.padding};
    container_.reset();
    if (configuration.sealed) {
      container_ = create_container(scheme, default_segment_size,
                                    {.keys = {UserKey(Secret::random(key_size_in_text))}});
    }
    has_ciphertext_ = false;
  }
  configuration_ = configuration;
  if (configuration.direction == Direction::decrypt) {
    ciphertext();
  }
  const std::size_t size = ciphertext_size();
  output_.room.resize(std::max(output_.room.size(), size));
  output_.size = 0;
  // What the last run left there would pass the check.
  if (for_check) {
    std::ranges::fill(MutableBytes(output_.room).first(size), 0);
  }
}

JobStats Workload::run(Pool& pool, JobSettings settings) {
  const bool encrypts = configuration_.direction == Direction::encrypt;
  MemoryInput input(encrypts ? plaintext() : ciphertext());
  settings.kernel = configuration_.kernel;
  const JobContext context{input, output_, pool, std::move(settings)};
  if (!container_) {
    return run_raw(message_, configuration_.direction, context);
  }
  return encrypts ? seal(*container_, context) : open_sealed(*container_, context).stats;
}

void Workload::check() {
  const bool encrypts = configuration_.direction == Direction::encrypt;
  if (text_of(ByteView(output_.room).first(output_.size)) !=
      text_of(encrypts ? ciphertext() : plaintext())) {
    throw Error(Failure::workers,
                fmt::format("{} gave wrong bytes for {} on {} with the {} kernel",
                            message_.scheme.description(), size_name(configuration_.bytes),
                            nodes_name(configuration_.nodes), configuration_.kernel),
                "`counterchain encrypt --recheck` names a worker that computes wrongly");
  }
}

std::uint64_t Workload::ciphertext_size() const {
  return container_ ? Geometry(*container_).file_size_for(configuration_.bytes)
                    : message_.scheme.message_size(message_.padding, configuration_.bytes);
}

ByteView Workload::ciphertext() {
  if (std::exchange(has_ciphertext_, true)) {
    return ciphertext_;
  }
  const Scheme& scheme = message_.scheme;
  ciphertext_.resize(ciphertext_size());
  if (!container_) {
    encrypt_message({scheme, message_.key.view(), message_.iv, message_.padding}, plaintext(),
                    ciphertext_);
    return ciphertext_;
  }
  copy_bytes(container_->header_bytes, ciphertext_);
  MutableBytes out = MutableBytes(ciphertext_).subspan(container_->header_bytes.size());
  ByteView in = plaintext();
  for (std::uint64_t index = 0; !out.empty(); ++index) {
    const ByteView segment = in.first(std::min(in.size(), default_segment_size));
    const std::size_t size = sealed_segment_size(scheme, segment.size());
    seal_segment(scheme, auto_kernel,
                 container_->keys.for_segment(scheme, index, size == out.size()).view(), segment,
                 out.first(size));
    in = in.subspan(segment.size());
    out = out.subspan(size);
  }
  return ciphertext_;
}

}  // namespace counterchain
