#include "common/crypto/mode/keyed_scheme.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/crypto/mode/block_keyed.hpp"

namespace counterchain {
namespace {

// For a caller who will not check the tag afterwards, at the cost of a pass over the message.
void check_tag_ahead(KeyedScheme& keyed, Layout layout, std::uint64_t body_size,
                     const ReadAt& read_message) {
  const Sizes sizes = keyed.scheme().sizes();
  Secret scratch(64 * kibibyte);
  for (SpanPlan& plan : layout.spans) {
    for (std::uint64_t done = 0; done < plan.size; done += scratch.size()) {
      const MutableBytes piece =
          scratch.writable().first(std::min(scratch.size(), plan.size - done));
      read_message(sizes.head + plan.offset + done, piece);
      const Span span{piece, piece, plan.state.writable()};
      std::ignore = keyed.run(Direction::decrypt, {&span, 1});
    }
  }
  Bytes trailer(sizes.trailer);
  read_message(sizes.head + body_size, trailer);
  keyed.check_tag(layout, trailer);
}

}  // namespace

KeyedScheme::KeyedScheme(const Scheme& scheme, ByteView key, std::string_view kernel)
    : scheme_(scheme), key_(key), kernel_(&select_kernel(scheme.cipher(), kernel)) {
  scheme_.check_key(key);
  blocks_ = kernel_->make(key);
}

Layout KeyedScheme::plan_encryption(ByteView iv, std::uint64_t body_size) {
  scheme_.check_iv(Direction::encrypt, iv);
  return plan_from(iv, body_size);
}

Layout KeyedScheme::plan_decryption(ByteView iv, std::uint64_t body_size,
                                    const ReadAt& read_message) {
  Layout layout = plan_unchecked_decryption(iv, body_size, read_message);
  if (scheme_.mode().has_tag) {
    check_tag_ahead(*this, layout, body_size, read_message);
  }
  return layout;
}

Layout KeyedScheme::plan_unchecked_decryption(ByteView iv, std::uint64_t body_size,
                                              const ReadAt& read_message) {
  scheme_.check_iv(Direction::decrypt, iv);
  const auto plan = scheme_.mode().plan_decryption;
  return plan ? plan(keyed(), iv, body_size, read_message) : plan_from(iv, body_size);
}

void KeyedScheme::associate(Layout& layout, ByteView data) {
  scheme_.check_associated_data(data);
  if (!data.empty()) {
    scheme_.mode().associate(keyed(), layout.spans[0].state.writable(), data);
  }
}

Layout KeyedScheme::plan_from(ByteView iv, std::uint64_t body_size) {
  if (const auto plan = scheme_.mode().plan_encryption) {
    return plan(keyed(), iv, scheme_.processes(), body_size);
  }
  Secret state(scheme_.sizes().state);
  copy_bytes(iv, state.writable());
  if (const Generator* generator = scheme_.generator()) {
    copy_bytes(generator->start(key_.view()).view(), state.writable().last(generator->state_size));
  }
  return {.spans = {{0, body_size, state}}};
}

bool KeyedScheme::run(Direction direction, std::span<const Span> spans) {
  const Mode& mode = scheme_.mode();
  const std::size_t state_size = scheme_.sizes().state;
  for (const Span& span : spans) {
    if (span.state.size() != state_size || span.in.size() != span.out.size() ||
        (mode.padded && span.in.size() % blocks_->block_size() != 0)) {
      throw Error(Failure::usage,
                  fmt::format("a span of {} bytes with a state of {} does not fit {}",
                              span.in.size(), span.state.size(), scheme_.description()));
    }
  }
  if (scheme_.generator() == nullptr) {
    return mode.run(keyed(), direction, spans);
  }
  return std::ranges::all_of(spans, [&](const Span& span) {
    BlockKeyed blocks(scheme_, *kernel_, key_.view(), span.state);
    const Span for_mode{span.in, span.out, blocks.modes_state()};
    return mode.run({scheme_.cipher(), blocks, key_.view()}, direction, {&for_mode, 1});
  });
}

std::vector<Span> spans_at_start(Layout& layout, ByteView in, MutableBytes out) {
  std::vector<Span> spans;
  spans.reserve(layout.spans.size());
  for (SpanPlan& plan : layout.spans) {
    const std::size_t offset = std::min(plan.offset, in.size());
    const std::size_t size = std::min(plan.size, in.size() - offset);
    spans.push_back({in.subspan(offset, size), out.subspan(offset, size), plan.state.writable()});
  }
  return spans;
}

void KeyedScheme::run_start(Direction direction, Layout& layout, ByteView in, MutableBytes out) {
  if (!run(direction, spans_at_start(layout, in, out))) {
    throw_forged_message(scheme_);
  }
}

void KeyedScheme::skip(MutableBytes state, std::uint64_t size, ByteView last_block) {
  if (scheme_.mode().skip == nullptr || state.size() != scheme_.sizes().state) {
    throw Error(Failure::usage, "that state cannot skip ahead in " + scheme_.description());
  }
  if (scheme_.generator() != nullptr) {
    BlockKeyed blocks(scheme_, *kernel_, key_.view(), state);
    blocks.skip(size);
    state = blocks.modes_state();
  }
  scheme_.mode().skip(state, size, last_block);
}

void KeyedScheme::gather(Secret& total, const Secret& ended) {
  if (scheme_.mode().gather == nullptr || ended.size() != scheme_.sizes().state) {
    throw Error(Failure::usage, "that state cannot be gathered in " + scheme_.description());
  }
  if (total.empty()) {
    total = ended;
  } else {
    scheme_.mode().gather(keyed(), total.writable(), ended.view());
  }
}

Bytes KeyedScheme::join(const Layout& layout) {
  return scheme_.mode().join ? scheme_.mode().join(keyed(), layout) : Bytes();
}

void KeyedScheme::check_tag(const Layout& layout, ByteView trailer) {
  if (scheme_.mode().has_tag && Secret(join(layout)) != Secret(trailer)) {
    throw_forged_message(scheme_);
  }
}

void throw_forged_message(const Scheme& scheme) {
  throw Error(Failure::damaged,
              fmt::format("the {} tag does not match the message", scheme.mode().name),
              {"the message is damaged, or the key, IV, {} or {} is wrong", Setting{"aad-hex"},
               Setting{"cipher"}});
}

}  // namespace counterchain
