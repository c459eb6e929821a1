#include "coordinator/experiment/paper/call_count.hpp"

#include <algorithm>

#include "common/base/error.hpp"

namespace counterchain {
namespace {

// Stands in for any cipher under a mode's real code.
class CallCounter final : public BlockCipher {
 public:
  using BlockCipher::BlockCipher;

  void encrypt_blocks(ByteView in, MutableBytes /*out*/) override {
    calls_ += in.size() / block_size();
  }
  void decrypt_blocks(ByteView in, MutableBytes out) override { encrypt_blocks(in, out); }

  std::uint64_t take() { return std::exchange(calls_, 0); }

 private:
  std::uint64_t calls_ = 0;
};

void run_span(const Mode& mode, const Keyed& keyed, SpanPlan& plan) {
  Bytes scratch(64 * kibibyte);
  for (std::uint64_t left = plan.size; left != 0;) {
    const MutableBytes piece = MutableBytes(scratch).first(std::min(left, scratch.size()));
    const Span span{piece, piece, plan.state.writable()};
    mode.run(keyed, Direction::encrypt, {&span, 1});
    left -= piece.size();
  }
}

std::uint64_t count_calls(const Configuration& configuration) {
  const Scheme scheme = configuration.scheme();
  const Mode& mode = scheme.mode();
  CallCounter counter(scheme.cipher().block_size);
  const Bytes key(scheme.cipher().key_size);
  const Keyed keyed{scheme.cipher(), counter, key};
  Layout layout;
  if (mode.plan_encryption == nullptr) {
    layout.spans.push_back({0, configuration.bytes, Secret(scheme.sizes().state)});
  } else {
    layout = mode.plan_encryption(keyed, Bytes(scheme.sizes().least_iv), scheme.processes(),
                                  configuration.bytes);
  }
  const std::uint64_t before = counter.take();
  std::vector<std::uint64_t> loads(configuration.usable_nodes());
  for (SpanPlan& plan : layout.spans) {
    run_span(mode, keyed, plan);
    *std::ranges::min_element(loads) += counter.take();
  }
  if (mode.join != nullptr) {
    mode.join(keyed, layout);
  }
  const std::uint64_t shares =
      scheme.cut_when_gathering(Direction::encrypt) == Cut::anywhere ? loads.size() : 1;
  return before + divide_rounding_up(std::ranges::max(loads), shares) + counter.take();
}

}  // namespace

void check_countable(const Configuration& configuration) {
  if (configuration.direction != Direction::encrypt ||
      configuration.scheme().generator() != nullptr) {
    throw Error(Failure::usage, "calls are counted only for encryption, without block keys");
  }
}

std::uint64_t calls_on_critical_path(const Configuration& configuration) {
  if (configuration.mode != "ccm") {
    return count_calls(configuration);
  }
  // Its counter mode could be spread, though we do not. That follows a CBC-MAC, and each has one
  // block more than the message.
  Configuration pass = configuration;
  const std::size_t block = configuration.scheme().cipher().block_size;
  pass.bytes = (divide_rounding_up(pass.bytes, block) + 1) * block;
  std::uint64_t calls = 0;
  for (const char* mode : {"cbc", "ctr"}) {
    pass.mode = mode;
    calls += count_calls(pass);
  }
  return calls;
}

}  // namespace counterchain
