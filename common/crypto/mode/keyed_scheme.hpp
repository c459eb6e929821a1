#pragma once

#include "common/crypto/mode/scheme.hpp"

namespace counterchain {

// A scheme under one key, on one kernel, for one thread at a time. It cuts a body into spans, runs
// them and joins the results. Spans may run anywhere, under another KeyedScheme of the same key.
class KeyedScheme {
 public:
  KeyedScheme(const Scheme& scheme, ByteView key, std::string_view kernel = auto_kernel);

  const Scheme& scheme() const { return scheme_; }

  Layout plan_encryption(ByteView iv, std::uint64_t body_size);
  // Throws if the mode's own MAC or tag does not match. A tag costs a pass over the message, so the
  // spans must then run on the very bytes that were read here.
  Layout plan_decryption(ByteView iv, std::uint64_t body_size, const ReadAt& read_message);
  // Leaves out that pass. Nobody may see the plaintext until check_tag() has returned.
  Layout plan_unchecked_decryption(ByteView iv, std::uint64_t body_size,
                                   const ReadAt& read_message);
  // Adds data that the tag covers too, to a layout none of whose spans has run. To decrypt with it,
  // plan unchecked.
  void associate(Layout& layout, ByteView data);

  // Returns false if the mode finds these spans forged. Throws if a span has the wrong shape.
  [[nodiscard]] bool run(Direction direction, std::span<const Span> spans);
  // Runs as much of each planned span as `in` holds of the body's start, and throws where that
  // would return false.
  void run_start(Direction direction, Layout& layout, ByteView in, MutableBytes out);

  // For Cut::anywhere: moves a state past whole blocks of input that end in `last_block`.
  void skip(MutableBytes state, std::uint64_t size, ByteView last_block);
  // For a tag's pieces that were skipped to: adds the state that one ended in, in any order, to
  // `total`. That starts empty, and ends as the span's state would had they run in order.
  void gather(Secret& total, const Secret& ended);

  // The trailer, from the states that the spans ended in.
  Bytes join(const Layout& layout);
  // Throws if the mode has a tag, and those states do not give the message's.
  void check_tag(const Layout& layout, ByteView trailer);

 private:
  Keyed keyed() { return {scheme_.cipher(), *blocks_, key_.view(), kernel_}; }
  Layout plan_from(ByteView iv, std::uint64_t body_size);

  Scheme scheme_;
  Secret key_;
  const Kernel* kernel_;
  std::unique_ptr<BlockCipher> blocks_;
};

// As much of each planned span as `in` holds of the body's start.
std::vector<Span> spans_at_start(Layout& layout, ByteView in, MutableBytes out);

// What to throw when `run` returns false.
[[noreturn]] void throw_forged_message(const Scheme& scheme);

}  // namespace counterchain
