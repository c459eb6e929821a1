#include "coordinator/analysis/randomness.hpp"

namespace counterchain {
namespace {

// Reads an input in order, and keeps the statistics of all the bytes that pass.
class Reader {
 public:
  Reader(Input& input, const RandomnessSettings& settings, Randomness& found)
      : input_(input), settings_(settings), found_(found) {}

  // Short only at the end.
  Bytes read() {
    Bytes bytes(settings_.sequence_size);
    bytes.resize(input_.read(found_.histogram.total(), bytes));
    if (bytes.empty()) {
      return bytes;
    }
    found_.histogram.add(bytes);
    found_.serial.add(last_, bytes);
    found_.serial.add(bytes, ByteView(bytes).subspan(1));
    if (first_.empty()) {
      first_ = {bytes.front()};
    }
    last_ = {bytes.back()};
    if (settings_.progress) {
      settings_.progress(found_.histogram.total());
    }
    return bytes;
  }

  void finish() {
    found_.serial.add(last_, first_);
    input_.check_unchanged();
  }

 private:
  Input& input_;
  const RandomnessSettings& settings_;
  Randomness& found_;
  // One byte each, once any is read.
  Bytes first_;
  Bytes last_;
};

}  // namespace

Randomness measure_randomness(Input& input, const RandomnessSettings& settings) {
  Randomness found;
  Reader reader(input, settings, found);
  const auto next_sequence = [&] {
    if (found.sequences == settings.sequences.value_or(usual_most_sequences)) {
      return Bytes();
    }
    Bytes sequence = reader.read();
    if (sequence.empty() || 8 * sequence.size() < found.sequence_bits) {
      return Bytes();
    }
    found.sequence_bits = 8 * sequence.size();
    ++found.sequences;
    return sequence;
  };
  found.nist = nist::run_suite(next_sequence, settings.threads);
  while (!settings.sequences && !reader.read().empty()) {
  }
  reader.finish();
  return found;
}

}  // namespace counterchain
