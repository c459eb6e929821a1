#include "coordinator/research/audit/randomness.hpp"

namespace counterchain {

Randomness measure_randomness(Input& input, const RandomnessSettings& settings) {
  Randomness found;
  // One byte each, once any is read.
  Bytes first;
  Bytes last;
  // Short only at the end. It keeps the statistics of all the bytes that pass.
  const auto read = [&] {
    const std::uint64_t offset = found.histogram.total();
    const ByteView known = settings.head.subspan(std::min(offset, settings.head.size()));
    Bytes bytes(settings.sequence_size);
    std::size_t count = std::min(known.size(), bytes.size());
    copy_bytes(known.first(count), bytes);
    if (count < bytes.size()) {
      count += input.read(offset + count, MutableBytes(bytes).subspan(count));
    }
    bytes.resize(count);
    if (bytes.empty()) {
      return bytes;
    }
    found.histogram.add(bytes);
    found.serial.add(last, bytes);
    found.serial.add(bytes, ByteView(bytes).subspan(1));
    if (first.empty()) {
      first = {bytes.front()};
    }
    last = {bytes.back()};
    if (settings.progress) {
      settings.progress(found.histogram.total());
    }
    return bytes;
  };
  const auto next_sequence = [&] {
    if (found.sequences == settings.sequences.value_or(usual_most_sequences)) {
      return Bytes();
    }
    Bytes sequence = read();
    if (sequence.empty() || 8 * sequence.size() < found.sequence_bits) {
      return Bytes();
    }
    found.sequence_bits = 8 * sequence.size();
    ++found.sequences;
    return sequence;
  };
  found.nist = nist::run_suite(next_sequence, settings.threads);
  while (!settings.sequences && !read().empty()) {
  }
  found.serial.add(last, first);
  input.check_unchanged();
  return found;
}

}  // namespace counterchain
