#pragma once

#include "common/mode/scheme.hpp"

namespace counterchain {

// A scheme under one key, on one kernel, for one thread at a time. It cuts a body into spans, runs
// them and joins the results. Spans may run anywhere, under another KeyedScheme of the same key.
class KeyedScheme {
 public:
  KeyedScheme(const Scheme& scheme, ByteView key, std::string_view kernel = auto_kernel);

  const Scheme& scheme() const { return scheme_; }

  Layout plan_encryption(ByteView iv, std::uint64_t body_size);
  // Throws if the mode's own MAC does not match.
  Layout plan_decryption(ByteView iv, std::uint64_t body_size, const ReadAt& read_message);

  // Returns false if the mode's own tag does not match. Throws if a span has the wrong shape.
  [[nodiscard]] bool run(Direction direction, std::span<const Span> spans);

  // For Cut::anywhere: moves a state past whole blocks of input that end in `last_block`.
  void skip(MutableBytes state, std::uint64_t size, ByteView last_block);

  // The trailer, from the states that the spans ended in.
  Bytes join(const Layout& layout);

 private:
  Keyed keyed() { return {scheme_.cipher(), *blocks_, key_.view()}; }
  Layout one_span(ByteView iv, std::uint64_t body_size) const;

  Scheme scheme_;
  Secret key_;
  const Kernel* kernel_;
  std::unique_ptr<BlockCipher> blocks_;
};

// What to throw when `run` returns false.
[[noreturn]] void throw_forged_message(const Scheme& scheme);

}  // namespace counterchain
