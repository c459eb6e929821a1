#include "common/crypto/mode/cc.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/crypto/mode/mode.hpp"

namespace counterchain {
namespace {

// The counter CT holds the number of processes less one in its top four bits.
void set_process_count(MutableBytes counter, std::uint64_t count) {
  counter[0] = static_cast<std::uint8_t>((count - 1) << 4 | (counter[0] & 0x0f));
}

std::uint64_t processes_used(std::uint64_t blocks, std::uint64_t wanted) {
  return divide_rounding_up(blocks, divide_rounding_up(blocks, wanted));
}

std::vector<SpanPlan> plan_processes(BlockCipher& cipher, ByteView counter,
                                     std::uint64_t body_size) {
  const std::size_t block = cipher.block_size();
  const std::uint64_t count = cc::process_count(counter);
  const std::uint64_t share = cc::share_of(counter, body_size);
  Secret ivs(count * block);
  cc::write_ivs(cipher, counter, ivs.writable());

  std::vector<SpanPlan> spans;
  spans.reserve(count);
  for (std::uint64_t j = 0; j < count; ++j) {
    spans.push_back({j * share, std::min(share, body_size - j * share),
                     Secret(ivs.view().subspan(j * block, block))});
  }
  return spans;
}

Layout plan_encryption(const Keyed& keyed, ByteView iv, unsigned processes,
                       std::uint64_t body_size) {
  if (body_size == 0) {
    throw Error(Failure::usage, "cc cannot encrypt an empty message without PKCS#7 padding",
                {"use {}", Setting{"padding", "pkcs7"}});
  }
  Layout layout{.head = copy_of(iv)};
  cc::make_counter(layout.head, body_size / iv.size(), processes);
  layout.spans = plan_processes(keyed.blocks, layout.head, body_size);
  keyed.blocks.encrypt_blocks(layout.head, layout.head);
  return layout;
}

Bytes join(const Keyed& keyed, const Layout& layout) {
  Bytes counter = layout.head;
  keyed.blocks.decrypt_blocks(counter, counter);
  Bytes last_blocks;
  for (const SpanPlan& span : layout.spans) {
    append(last_blocks, span.state.view());
  }
  cc::make_mac(keyed.blocks, counter, last_blocks);
  return counter;
}

Layout plan_decryption(const Keyed& keyed, ByteView /*iv*/, std::uint64_t body_size,
                       const ReadAt& read) {
  const std::size_t block = keyed.cipher.block_size;
  Layout layout{.head = Bytes(block)};
  read(0, layout.head);
  Bytes counter(block);
  keyed.blocks.decrypt_blocks(layout.head, counter);
  const std::uint64_t count = cc::process_count(counter);
  cc::refuse_unless(body_size != 0 && count == processes_used(body_size / block, count));

  layout.spans = plan_processes(keyed.blocks, counter, body_size);
  Bytes last_blocks(count * block);
  for (std::uint64_t j = 0; j < count; ++j) {
    read(layout.spans[j].offset + layout.spans[j].size,
         MutableBytes(last_blocks).subspan(j * block, block));
  }
  Bytes stored(block);
  read(block + body_size, stored);
  cc::make_mac(keyed.blocks, counter, last_blocks);
  cc::refuse_unless(equal_in_constant_time(stored, counter));
  return layout;
}

Sizes sizes(const Cipher& cipher) {
  Sizes sizes = one_block_state(cipher);
  sizes.head = sizes.trailer = cipher.block_size;
  return sizes;
}

}  // namespace

void cc::make_counter(MutableBytes iv, std::uint64_t blocks, unsigned processes) {
  set_process_count(iv, processes_used(blocks, processes));
}

std::uint64_t cc::process_count(ByteView counter) { return (counter[0] >> 4) + 1; }

std::uint64_t cc::share_of(ByteView counter, std::uint64_t body_size) {
  return divide_rounding_up(body_size / counter.size(), process_count(counter)) * counter.size();
}

// Process j starts from E(CT + j).
void cc::write_ivs(BlockCipher& cipher, ByteView counter, MutableBytes ivs) {
  const std::size_t block = cipher.block_size();
  const std::uint64_t count = process_count(counter);
  for (std::uint64_t j = 0; j < count; ++j) {
    const MutableBytes iv = ivs.subspan(j * block, block);
    copy_bytes(counter, iv);
    add_big_endian(iv, j + 1);
    set_process_count(iv, count);
  }
  cipher.encrypt_blocks(ivs, ivs);
}

// It is a CBC-MAC that starts from CT.
void cc::make_mac(BlockCipher& cipher, MutableBytes counter, MutableBytes last_blocks) {
  const Span chain{last_blocks, last_blocks, counter};
  cipher.cbc_encrypt({&chain, 1});
}

// One error for every check, so that it tells nothing about the decrypted counter.
void cc::refuse_unless(bool is_sound) {
  if (!is_sound) {
    throw Error(Failure::damaged, "the Counter Chain MAC does not match the message",
                {"the message is damaged, or the key or {} is wrong", Setting{"cipher"}});
  }
}

Mode cc_mode() {
  return {.name = "cc",
          .weakness = {},
          .caveat =
              "the Counter Chain MAC is partial: it covers only the last block of each "
              "process, so most changes to a raw message go unnoticed",
          .padded = true,
          .encryption = Cut::by_process,
          .decryption = Cut::by_process,
          .sizes = sizes,
          .run = run_chains,
          .plan_encryption = plan_encryption,
          .plan_decryption = plan_decryption,
          .join = join,
          .one_pass = true};
}

}  // namespace counterchain
