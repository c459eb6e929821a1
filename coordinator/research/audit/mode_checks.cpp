
#include <fmt/core.h>

#include <algorithm>

#include "common/base/hash.hpp"
#include "coordinator/engine/experiments.hpp"
#include "coordinator/pool/thread_pool.hpp"
#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/audit/parallel.hpp"

namespace counterchain::audit {
namespace {

// The plaintext, or nothing if the data was refused.
template <typename Open>
std::optional<Bytes> unless_refused(const Open& open) {
  try {
    return open();
  } catch (const Error&) {
    return std::nullopt;
  }
}

Check raw_tamper_detection(const Scheme& scheme, const ModeBehaviour& found) {
  const bool has_a_check = scheme.sizes().trailer != 0 || found.flips_caught != 0;
  return {.name = "tamper-detection",
          .value = share(found.flips_caught, found.flips),
          .expected = 1,
          .grade = has_a_check ? pass_if(found.flips_caught == found.flips) : Grade::not_applicable,
          .detail = fmt::format("With a bit flipped in each block of a raw message in turn, {} of "
                                "{} changes are caught.{}",
                                found.flips_caught, found.flips,
                                has_a_check ? "" : " The mode has no MAC or tag.")};
}

constexpr std::size_t header_checksum_size = 8;

// The checksum needs no key, so a forger would put it right.
Bytes with_checksum_at(std::size_t offset, Bytes file) {
  const Digest digest = sha256({ByteView(file).first(offset)});
  copy_bytes(ByteView(digest).first(header_checksum_size),
             MutableBytes(file).subspan(offset, header_checksum_size));
  return file;
}

Bytes header_of(ByteView file) {
  MemoryInput input(file);
  return read_header(input).bytes;
}

// Runs the same code as `encrypt` and `decrypt`, on a file of several small segments.
Check sealed_tamper_detection(const Subject& subject) {
  if (subject.scheme.cipher().is_plugin()) {
    return {.name = "sealed-tamper-detection", .detail = "A plug-in never seals a file."};
  }
  constexpr std::size_t segment_size = 512;
  SeededKeys trial(subject, "sealed");
  const Credentials credentials{.keys = {UserKey(Secret(trial.draw_bytes(key_size_in_text)))}};
  const Bytes plaintext = trial.draw_bytes(3 * segment_size + 100);
  const auto pool = make_thread_pool(1);
  MemoryOutput sealed;
  run_on({*pool}, create_container(subject.scheme, segment_size, credentials), Direction::encrypt,
         plaintext, sealed);

  const auto open = [&](ByteView file) {
    MemoryInput input(file);
    MemoryOutput output;
    run_on({*make_thread_pool(1)}, unlock(read_header(input), credentials), Direction::decrypt,
           file, output);
    return output.bytes();
  };
  const std::size_t checksum_at = header_of(sealed.bytes()).size() - header_checksum_size;
  // Refusing everything must not count as catching everything.
  const bool opens = unless_refused([&] {
                       return open(with_checksum_at(checksum_at, sealed.bytes()));
                     }) == plaintext;
  const std::size_t flips = sealed.bytes().size();
  std::size_t caught = 0;
  std::size_t well_formed = 0;
  for (std::size_t byte = 0; byte < flips; ++byte) {
    Bytes file = sealed.bytes();
    flip_bit(file, 8 * byte + trial.draw_below(8));
    if (byte < checksum_at) {
      file = with_checksum_at(checksum_at, std::move(file));
      well_formed += unless_refused([&] { return header_of(file); }) ? 1 : 0;
    }
    caught += unless_refused([&] { return open(file); }) ? 0 : 1;
  }
  // The header holds random bytes, so the exact count would not follow from the seed.
  const std::string_view how_many = 2 * well_formed > checksum_at ? "most" : "few";
  return {.name = "sealed-tamper-detection",
          .value = share(caught, flips),
          .expected = 1,
          .grade = pass_if(opens && caught == flips),
          .detail = fmt::format(
              "With a bit flipped in each byte of a sealed file in turn, header "
              "included, {} of {} changes are caught. The header's checksum is put right each "
              "time, so that {} changed headers take a key to expose.{}",
              caught, flips, how_many, opens ? "" : " Even the intact file does not open.")};
}

report::Row row_for(const Subject& subject) {
  const ModeBehaviour found = behaviour_of(subject);
  const Mode& mode = subject.scheme.mode();
  const Sizes sizes = subject.scheme.sizes();
  const auto suited =
      std::ranges::count_if(ciphers(), [&](const Cipher& cipher) { return suits(mode, cipher); });
  return {std::string(mode.name),
          std::to_string(found.blocks_chained),
          figure(found.blocks_spoiled),
          fmt::format("{}/{}", found.flips_caught, found.flips),
          repeated_blocks(subject).grade == Grade::pass ? "yes" : "no",
          found.blocks_fresh == message_blocks ? "yes" : "no",
          std::to_string(sizes.sealed_iv),
          std::to_string(sizes.head + sizes.trailer),
          fmt::format("{}/{}", suited, ciphers().size())};
}

}  // namespace

ModeBehaviour behaviour_of(const Subject& subject) {
  const std::size_t block = subject.scheme.cipher().block_size;
  SeededKeys trial(subject, "mode");
  const Bytes plaintext = trial.draw_bytes(message_blocks * block);
  const Bytes message = encrypt_message(trial.unpadded(), plaintext);
  ModeBehaviour found{.flips = divide_rounding_up(message.size(), block)};
  for (std::size_t at = 0; at < message.size(); at += block) {
    Bytes changed = message;
    flip_bit(changed, 8 * at + trial.draw_below(8 * std::min(block, message.size() - at)));
    if (const auto got =
            unless_refused([&] { return decrypt_message(trial.unpadded(), changed); })) {
      found.blocks_spoiled =
          std::max(found.blocks_spoiled.value_or(0), differing_blocks(plaintext, *got, block));
    } else {
      ++found.flips_caught;
    }
  }

  const Bytes ciphertext = trial.encrypt(plaintext);
  Bytes changed = plaintext;
  flip_bit(changed, 0);
  found.blocks_chained = differing_blocks(ciphertext, trial.encrypt(changed), block);
  trial.renew_iv();
  found.blocks_fresh = differing_blocks(ciphertext, trial.encrypt(plaintext), block);
  return found;
}

std::vector<Check> mode_checks(const Subject& subject) {
  const ModeBehaviour found = behaviour_of(subject);
  return {raw_tamper_detection(subject.scheme, found),
          sealed_tamper_detection(subject),
          {.name = "error-propagation",
           .value = found.blocks_spoiled,
           .detail =
               found.blocks_spoiled
                   ? "The most plaintext blocks that one flipped ciphertext bit spoils unnoticed. "
                     "This describes the mode, and has no right answer."
                   : "Every changed message is refused whole."},
          {.name = "chain-dependency",
           .value = found.blocks_chained,
           .detail = fmt::format("How many of {} ciphertext blocks change with the first plaintext "
                                 "block. This describes the mode, and has no right answer.",
                                 message_blocks)},
          {.name = "fresh-ciphertext",
           .value = share(found.blocks_fresh, message_blocks),
           .expected = 1,
           .grade = pass_if(found.blocks_fresh == message_blocks),
           .detail = fmt::format(
               "{} of {} blocks change when a message is encrypted again. If the mode has an IV or "
               "a counter, the audit supplies a new one, so this does not test how they are drawn.",
               found.blocks_fresh, message_blocks)}};
}

report::Table compare_modes(const Subject& subject) {
  const Cipher& cipher = subject.scheme.cipher();
  std::vector<Scheme> schemes;
  for (const Mode& mode : modes()) {
    if (suits(mode, cipher)) {
      schemes.emplace_back(SchemeNames{.cipher = std::string(cipher.name),
                                       .mode = std::string(mode.name),
                                       .processes = subject.scheme.processes()});
    }
  }
  return {
      .title = fmt::format("The modes compared, on {} blocks of {}", message_blocks, cipher.name),
      .header = {"Mode", "Blocks chained", "Blocks spoiled", "Flips caught", "Hides repeats",
                 "Fresh", "IV bytes", "Added bytes", "Ciphers"},
      .rows = map_in_parallel(schemes.size(), subject.threads,
                              [&](std::size_t i) { return row_for({schemes[i], subject.seed}); })};
}

}  // namespace counterchain::audit
