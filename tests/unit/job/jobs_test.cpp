#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <set>

#include "common/crypto/mode/message.hpp"
#include "common/format/segment/segment.hpp"
#include "coordinator/job/jobs.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/unit/job/plumbing.hpp"

namespace counterchain::test {
namespace {

constexpr std::size_t segment_size = 64;

std::size_t pick(std::size_t least, std::size_t most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

// On or beside a boundary, as often as not.
std::size_t awkward_size(std::size_t unit, std::size_t most_units) {
  const std::size_t near = pick(0, most_units) * unit + pick(0, 2);
  return pick(0, 1) == 0 ? pick(0, unit * most_units) : near - std::min<std::size_t>(near, 1);
}

Scheme any_scheme() {
  static const std::vector<Scheme> schemes = all_schemes();
  SchemeNames names = schemes[pick(0, schemes.size() - 1)].names();
  names.processes = static_cast<unsigned>(pick(1, 16));
  return Scheme(names);
}

const Credentials& credentials() {
  static const Credentials one_key{.keys = {UserKey(Secret(seeded_bytes(32, 7)))}};
  return one_key;
}

struct Sealed {
  Sealed(const Scheme& scheme, std::size_t size, std::uint64_t seed)
      : plaintext(seeded_bytes(size, seed)), stride(sealed_segment_size(scheme, segment_size)) {
    const Container container = create_container(scheme, segment_size, credentials());
    const Plumbing plumbing(plaintext, seed);
    seal(container, plumbing.context);
    file = plumbing.written();
    header_size = container.header_bytes.size();
  }

  MutableBytes segment(std::size_t index) {
    return MutableBytes(file).subspan(header_size + index * stride, stride);
  }

  Bytes plaintext;
  std::size_t stride;
  Bytes file;
  std::size_t header_size;
};

OpenReport open(const Plumbing& plumbing, const OpenSettings& settings = {}) {
  return open_sealed(unlock(read_header(plumbing.context.input), credentials()), plumbing.context,
                     settings);
}

// Also checks that a pipe has got an authentic prefix, and that `verify` finds damage too.
testing::AssertionResult is_refused(const Bytes& file, const Bytes& plaintext, std::uint64_t seed,
                                    std::string_view cause = "") {
  const Plumbing plumbing(file, seed);
  testing::AssertionResult refused = fails(Failure::damaged, cause, [&] { open(plumbing); });
  if (!plumbing.context.output.seekable() &&
      !text_of(plaintext).starts_with(text_of(plumbing.written()))) {
    return testing::AssertionFailure() << "what was written is no prefix of the plaintext";
  }
  const Plumbing again(file, seed);
  const auto verify = [&] {
    Input& input = again.context.input;
    if (!verify_sealed(unlock(read_header(input), credentials()), input, again.context.pool, {})
             .damage.empty()) {
      throw Error(Failure::damaged, "damaged");
    }
  };
  return refused ? fails(Failure::damaged, "", verify) : refused;
}

RC_GTEST_PROP(RawJob, GivesTheOneThreadMessageHoweverItIsCut, (std::uint64_t seed)) {
  for (int round = 0; round < 10; ++round) {
    const Scheme scheme = any_scheme();
    const std::size_t block = scheme.cipher().block_size;
    const RawMessage raw{scheme, Secret(seeded_bytes(scheme.cipher().key_size, seed)),
                         seeded_bytes(scheme.sizes().sealed_iv, 1),
                         *rc::gen::element(Padding::pkcs7, Padding::none, Padding::zero)};
    std::size_t size =
        round == 0 ? awkward_size(mebibyte, 2) : awkward_size(block, round < 4 ? 2 : 300);
    if (scheme.mode().padded && raw.padding != Padding::pkcs7) {
      size = std::max(block, raw.padding == Padding::none ? size / block * block : size);
    }
    const Bytes plaintext = seeded_bytes(size, seed);
    const MessageSettings settings{scheme, raw.key.view(), raw.iv, raw.padding};
    const Bytes message = encrypt_message(settings, plaintext);
    RC_LOG() << scheme.description() << ", " << size << " bytes\n";

    Plumbing forward(plaintext, pick(0, 19));
    forward.context.settings.task_size = pick(0, 1) * pick(size / 100, 300 + size / 3);
    RC_ASSERT(run_raw(raw, Direction::encrypt, forward.context).bytes == size);
    RC_ASSERT(std::ranges::equal(forward.written(), message));
    Plumbing back(message, pick(0, 19));
    back.context.settings.task_size = pick(0, 1) * pick(size / 100, 300 + size / 3);
    run_raw(raw, Direction::decrypt, back.context);
    RC_ASSERT(std::ranges::equal(back.written(), decrypt_message(settings, message)));
  }
}

RC_GTEST_PROP(SealedJob, RoundTripsAtAwkwardSizes, (std::uint64_t seed)) {
  for (const Scheme& scheme : all_schemes()) {
    const Sealed sealed(scheme, awkward_size(segment_size, 4), seed);
    const Plumbing plumbing(sealed.file, pick(0, 19));
    RC_ASSERT(open(plumbing).stats.bytes == sealed.plaintext.size());
    RC_ASSERT(plumbing.written() == sealed.plaintext);
  }
}

TEST(SealedJob, EveryChangedByteAndEveryCutIsRefused) {
  for (const char* mode : {"cc", "ctr", "gcm"}) {
    for (const std::size_t size : {0, 128, 150}) {
      const Sealed sealed(Scheme({.mode = mode}), size, 1);
      for (std::size_t at = 0; at < sealed.file.size(); ++at) {
        Bytes changed = sealed.file;
        changed[at] ^= static_cast<std::uint8_t>(1 << at % 8);
        EXPECT_TRUE(is_refused(changed, sealed.plaintext, at)) << mode << " changed at " << at;
        EXPECT_TRUE(is_refused(copy_of(ByteView(sealed.file).first(at)), sealed.plaintext, at,
                               at == 0 ? "empty" : "cut short"))
            << mode << " cut at " << at;
      }
    }
  }
}

RC_GTEST_PROP(SealedJob, ExtendedReorderedAndSplicedFilesAreRefused, (std::uint64_t seed)) {
  const Scheme scheme = any_scheme();
  const std::size_t size = 3 * segment_size + awkward_size(segment_size, 2);
  const Sealed sealed(scheme, size, seed);
  Sealed twin(scheme, size, seed);
  const std::size_t one = pick(0, 1);
  const std::size_t other = pick(one + 1, 2);
  const std::string first_damaged = "segment " + std::to_string(one);

  Sealed extended = sealed;
  append(extended.file,
         pick(0, 1) == 0 ? seeded_bytes(pick(1, 300), seed) : copy_of(extended.segment(one)));
  RC_ASSERT(static_cast<bool>(is_refused(extended.file, sealed.plaintext, seed, "extended")));

  Sealed reordered = sealed;
  std::ranges::swap_ranges(reordered.segment(one), reordered.segment(other));
  RC_ASSERT(static_cast<bool>(is_refused(reordered.file, sealed.plaintext, seed, first_damaged)));

  Sealed spliced = sealed;
  copy_bytes(twin.segment(one), spliced.segment(one));
  RC_ASSERT(static_cast<bool>(is_refused(spliced.file, sealed.plaintext, seed, first_damaged)));

  copy_bytes(ByteView(sealed.file).first(sealed.header_size), twin.file);
  RC_ASSERT(static_cast<bool>(is_refused(twin.file, sealed.plaintext, seed, "segment 0")));
}

RC_GTEST_PROP(SealedJob, ARangeIsThatPartOfThePlaintext, (std::uint64_t seed)) {
  const Sealed sealed(any_scheme(), awkward_size(segment_size, 6), seed);
  const std::size_t size = sealed.plaintext.size();
  for (int round = 0; round < 20; ++round) {
    const std::size_t offset =
        round < 2 ? size - std::min<std::size_t>(size, round) : awkward_size(segment_size, 7);
    const std::size_t length = awkward_size(segment_size, 4);
    const Plumbing plumbing(sealed.file, pick(0, 19));
    if (offset > size) {
      RC_ASSERT(static_cast<bool>(
          fails(Failure::usage, "beyond the end", [&] { open(plumbing, {offset, length}); })));
    } else {
      open(plumbing, {offset, length});
      RC_ASSERT(
          plumbing.written() ==
          copy_of(ByteView(sealed.plaintext).subspan(offset, std::min(length, size - offset))));
    }
  }
}

RC_GTEST_PROP(SealedJob, SalvageLosesExactlyTheDamagedSegments, (std::uint64_t seed)) {
  constexpr std::size_t segments = 12;
  Sealed sealed(any_scheme(), segments * segment_size, seed);
  Bytes expected = sealed.plaintext;
  std::set<std::uint64_t> damaged;
  for (std::size_t count = pick(1, 6); count > 0; --count) {
    const std::size_t index = pick(0, segments - 1);
    // Two damaged ones at the end could as well be one, with other data after it.
    const bool ends_a_run = index >= segments - 2 && damaged.contains(2 * segments - 3 - index);
    if (!ends_a_run && damaged.insert(index).second) {
      sealed.segment(index)[pick(0, sealed.stride - 1)] ^= 0x40;
      std::ranges::fill(MutableBytes(expected).subspan(index * segment_size, segment_size), 0);
    }
  }
  const Plumbing plumbing(sealed.file, pick(0, 19));
  std::set<std::uint64_t> named;
  for (const Damage& damage : open(plumbing, {.salvage = true}).damage) {
    RC_ASSERT(damage.offset == damage.first_segment * segment_size);
    RC_ASSERT(damage.length == damage.segments * segment_size);
    for (std::uint64_t i = 0; i < damage.segments; ++i) {
      named.insert(damage.first_segment + i);
    }
  }
  RC_ASSERT(named == damaged);
  RC_ASSERT(plumbing.written() == expected);
}

RC_GTEST_PROP(SealedJob, SalvageKeepsEveryWholeSegmentOfACutFile, (std::uint64_t seed)) {
  Sealed sealed(any_scheme(), 5 * segment_size, seed);
  const std::size_t kept = std::min(awkward_size(sealed.stride, 5), 5 * sealed.stride - 1);
  sealed.file.resize(sealed.header_size + kept);
  const Plumbing plumbing(sealed.file, pick(0, 19));
  const OpenReport report = open(plumbing, {.salvage = true});
  RC_ASSERT(report.damage.size() == 1U);
  RC_ASSERT(report.damage[0].offset == kept / sealed.stride * segment_size);
  Bytes expected = copy_of(ByteView(sealed.plaintext).first(report.damage[0].offset));
  expected.resize(expected.size() + report.damage[0].length);
  RC_ASSERT(plumbing.written() == expected);
}

RC_GTEST_PROP(SealedJob, SalvageKeepsAllOfAnExtendedFile, (std::uint64_t seed)) {
  Sealed sealed(any_scheme(), awkward_size(segment_size, 3), seed);
  append(sealed.file, pick(0, 1) == 0 ? Bytes(pick(1, 400)) : seeded_bytes(pick(1, 400), seed));
  const Plumbing plumbing(sealed.file, pick(0, 19));
  const OpenReport report = open(plumbing, {.salvage = true});
  RC_ASSERT(report.damage.size() == 1U);
  RC_ASSERT(report.damage[0].cause == Damage::Cause::extended);
  RC_ASSERT(plumbing.written() == sealed.plaintext);
}

RC_GTEST_PROP(SealedJob, OldBytesAfterTheEndOfADeviceAreNoDamage, (std::uint64_t seed)) {
  Sealed sealed(any_scheme(), awkward_size(segment_size, 3), seed);
  append(sealed.file, seeded_bytes(pick(0, 2000), seed));
  DiskInput disk(sealed.file);
  disk.device = true;
  const Plumbing plumbing({}, pick(0, 19));
  const Container container = unlock(read_header(disk), credentials());
  open_sealed(container, {disk, plumbing.context.output, plumbing.context.pool});
  RC_ASSERT(plumbing.written() == sealed.plaintext);
  RC_ASSERT(verify_sealed(container, disk, plumbing.context.pool, {}).damage.empty());
}

RC_GTEST_PROP(SealedJob, SalvageOfADamagedEndInventsNoBytes, (std::uint64_t seed)) {
  enum { in_place, cut, on_a_device, before_other_data };
  const std::size_t how = pick(in_place, before_other_data);
  Sealed sealed(any_scheme(), awkward_size(segment_size, 4), seed);
  const std::size_t size = sealed.plaintext.size();
  sealed.file.back() ^= 1;
  if (how == cut) {
    sealed.file.resize(pick(sealed.header_size, sealed.file.size() - 1));
  } else if (how != in_place) {
    append(sealed.file, seeded_bytes(pick(sealed.stride, 2000), seed));
  }
  DiskInput disk(sealed.file);
  disk.device = how == on_a_device;
  const Plumbing plumbing({}, pick(0, 19));
  const OpenReport report =
      open_sealed(unlock(read_header(disk), credentials()),
                  {disk, plumbing.context.output, plumbing.context.pool}, {.salvage = true});
  RC_ASSERT(report.damage.size() == 1U);
  const Damage& damage = report.damage[0];
  RC_ASSERT(damage.offset + damage.length <= size);
  RC_ASSERT(how == cut || damage.offset + segment_size >= size);
  Bytes expected = copy_of(ByteView(sealed.plaintext).first(damage.offset));
  expected.resize(damage.offset + damage.length);
  RC_ASSERT(plumbing.written() == expected);
}

TEST(SealedJob, ItsCounterShowsThatADamagedSegmentExisted) {
  Sealed sealed(Scheme(), 4 * segment_size, 1);
  for (const std::size_t index : {1, 2, 3}) {
    sealed.segment(index)[20] ^= 1;
  }
  const Plumbing plumbing(sealed.file, 0);
  open(plumbing, {.salvage = true});
  EXPECT_EQ(plumbing.written().size(), sealed.plaintext.size());
}

RC_GTEST_PROP(SealedJob, ASalvagedRangeHasZerosOnlyForWhatExisted, (std::uint64_t seed)) {
  Sealed sealed(any_scheme(), 6 * segment_size, seed);
  std::ranges::fill(sealed.segment(1), 0);
  std::ranges::fill(sealed.segment(2), 0);
  append(sealed.file, seeded_bytes(10 * sealed.stride + pick(0, 40), seed));
  const Plumbing within(sealed.file, pick(0, 19));
  const OpenReport report = open(within, {.length = 2 * segment_size, .salvage = true});
  RC_ASSERT(report.damage.size() == 1U && report.damage[0].segments == 1U);
  RC_ASSERT(within.written().size() == 2 * segment_size);
  const Plumbing beyond(sealed.file, pick(0, 19));
  open(beyond, {.offset = pick(6, 20) * segment_size, .salvage = true});
  RC_ASSERT(beyond.written().empty());
}

TEST(SealedJob, ABadSectorAfterTheEndOfADeviceIsNoDamage) {
  const Container container = create_container(Scheme(), 16 * kibibyte, credentials());
  const Bytes plaintext = seeded_bytes(20'000, 1);
  const Plumbing sealing(plaintext, 0);
  seal(container, sealing.context);
  Bytes image = sealing.written();
  image.resize(100'000);
  for (const std::uint64_t bad_byte : {25'000, 40'000}) {
    DiskInput disk(image);
    disk.device = true;
    disk.bad_byte = bad_byte;
    const Plumbing plumbing({}, 0);
    open_sealed(container, {disk, plumbing.context.output, plumbing.context.pool});
    EXPECT_EQ(plumbing.written(), plaintext);
  }
}

RC_GTEST_PROP(SealedJob, AReadErrorCostsOnlyItsSegmentAndOnlyIfItLasts, (std::uint64_t seed)) {
  const Sealed sealed(any_scheme(), 6 * segment_size, seed);
  const std::size_t lost = pick(0, 5);
  const bool lasts = pick(0, 1) == 0;
  DiskInput disk(sealed.file);
  const Container container = unlock(read_header(disk), credentials());
  disk.bad_byte = sealed.header_size + lost * sealed.stride + pick(0, sealed.stride - 1);
  disk.failures_left = lasts ? 1000 : 1;
  const Plumbing plumbing({}, pick(0, 19));
  const JobContext context{disk, plumbing.context.output, plumbing.context.pool};
  const OpenReport report = open_sealed(container, context, {.salvage = true});
  Bytes expected = sealed.plaintext;
  if (lasts) {
    std::ranges::fill(MutableBytes(expected).subspan(lost * segment_size, segment_size), 0);
    RC_ASSERT(report.damage.at(0).cause == Damage::Cause::unreadable);
    RC_ASSERT(verify_sealed(container, disk, context.pool, {}).damage.at(0).first_segment == lost);
  }
  RC_ASSERT(report.damage.size() == (lasts ? 1U : 0U));
  RC_ASSERT(plumbing.written() == expected);
}

}  // namespace
}  // namespace counterchain::test
