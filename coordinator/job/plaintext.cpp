#include "coordinator/job/plaintext.hpp"

#include <atomic>

#include "common/format/header/geometry.hpp"
#include "common/format/segment/segment.hpp"
#include "coordinator/io/stream_input.hpp"
#include "coordinator/job/diagnosis.hpp"
#include "coordinator/job/recent.hpp"

namespace counterchain {
namespace {

// What both kinds of plaintext take from their sealed input.
template <typename Base>
class Unsealing : public Base {
 public:
  template <typename... Arguments>
  Unsealing(Input& sealed, Container container, const Arguments&... for_base)
      : Base(for_base...), sealed_(sealed), container_(std::move(container)) {}

  std::string name() const override { return sealed_.name(); }
  void check_unchanged() const override { sealed_.check_unchanged(); }
  void watch() override { sealed_.watch(); }

 protected:
  Input& sealed() const { return sealed_; }
  const Container& container() const { return container_; }

 private:
  Input& sealed_;
  Container container_;
};

class PlaintextStream final : public Unsealing<StreamInput> {
 public:
  using Unsealing::Unsealing;

 private:
  std::optional<std::size_t> read_within(MutableBytes out, double /*seconds*/) override {
    Buffer& rest = segment_.plaintext;
    while (rest.size() == 0 && !segment_.last) {
      if (!sealed().await(Geometry(container()).stride())) {
        return std::nullopt;
      }
      segment_ = open_stored_segment(sealed(), container(), next_index_++);
    }
    const std::size_t count = std::min(out.size(), rest.size());
    copy_bytes(rest.bytes().first(count), out);
    rest = rest.part(count, rest.size() - count);
    return count;
  }

  OpenedSegment segment_;
  std::uint64_t next_index_ = 0;
};

class SeekablePlaintext final : public Unsealing<Input> {
 public:
  using Unsealing::Unsealing;

  bool is_for_any_thread() const override { return sealed().is_for_any_thread(); }

  std::optional<std::uint64_t> size() const override {
    if (size_ == unknown) {
      const std::uint64_t last = geometry_.segment_for(UINT64_MAX, *sealed().size());
      size_ = geometry_.plaintext_start(last) + segment(last).plaintext.size();
    }
    return size_;
  }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    std::size_t done = 0;
    for (bool ended = false; !ended && done < out.size();) {
      const std::uint64_t index = geometry_.segment_for(offset + done, *sealed().size());
      const std::uint64_t skipped = offset + done - geometry_.plaintext_start(index);
      const auto [plaintext, last] = segment(index);
      const ByteView rest = plaintext.bytes().subspan(std::min(skipped, plaintext.size()));
      const std::size_t count = std::min(rest.size(), out.size() - done);
      copy_bytes(rest.first(count), out.subspan(done));
      done += count;
      ended = last;
    }
    return done;
  }

 private:
  static constexpr std::uint64_t unknown = UINT64_MAX;

  OpenedSegment segment(std::uint64_t index) const {
    return kept_.get(index, [&] { return open_stored_segment(sealed(), container(), index); });
  }

  Geometry geometry_{container()};
  mutable std::atomic<std::uint64_t> size_ = unknown;
  // Enough for as many threads to read in small steps, each in its own place.
  mutable Recent<std::uint64_t, OpenedSegment> kept_{16};
};

}  // namespace

OpenedSegment open_stored_segment(Input& sealed, const Container& container, std::uint64_t index) {
  const Geometry geometry(container);
  const std::uint64_t start = geometry.stored_start(index);
  const std::uint64_t room =
      std::min(geometry.stride(), sealed.size().value_or(UINT64_MAX) - start);
  // It is opened in place, and the body starts on a cache line.
  constexpr std::size_t body_start = 64;
  const Buffer memory(body_start + room);
  const MutableBytes out = memory.bytes().subspan(body_start);
  const MutableBytes in = memory.bytes().subspan(body_start - container.scheme.sizes().head, room);
  ByteView stored = in.first(sealed.read(start, in));
  const bool last = !sealed.has_byte_at(start + stored.size());
  const Secret keys = container.keys.for_segment(container.scheme, index, last);
  // Choosing a kernel takes a lock, and the first use of one runs its self-test.
  std::optional<ForkGate> gate(std::in_place);
  // The faster way wipes a damaged segment, which a stream cannot give again for the diagnosis.
  if (sealed.size()) {
    if (const auto size =
            open_segment_in_scratch(container.scheme, auto_kernel, keys.view(), stored, out)) {
      return {memory.part(body_start, *size), last};
    }
    gate.reset();
    stored = in.first(sealed.read(start, in));
    gate.emplace();
  }
  if (const auto size = open_segment(container.scheme, auto_kernel, keys.view(), stored, out)) {
    return {memory.part(body_start, *size), last};
  }
  const auto [cause, plaintext, place] = diagnose(container, index, last, stored);
  if (cause == Damage::Cause::extended && sealed.is_device()) {
    return {*plaintext, true};
  }
  const std::uint64_t offset = geometry.plaintext_start(index);
  throw damage_error(sealed.name(),
                     plaintext
                         ? Damage{*cause, index + 1, 0, offset + plaintext->size(), 0}
                         : Damage{*cause, index, 1, offset, last ? 0 : container.segment_size});
}

Secret secret_plaintext_of(Input& sealed, const Container& container) {
  Secret text(*sealed.size());
  for (std::size_t index = 0, size = 0;; ++index) {
    const auto [plaintext, last] = open_stored_segment(sealed, container, index);
    copy_bytes(plaintext.bytes(), text.writable().subspan(size));
    wipe(plaintext.bytes().data(), plaintext.size());
    size += plaintext.size();
    if (last) {
      return Secret(text.view().first(size));
    }
  }
}

std::unique_ptr<Input> plaintext_of(Input& sealed, const Container& container,
                                    const Caller& caller) {
  if (sealed.size() && !sealed.is_device()) {
    return std::make_unique<SeekablePlaintext>(sealed, container);
  }
  return std::make_unique<PlaintextStream>(sealed, container, caller);
}

}  // namespace counterchain
