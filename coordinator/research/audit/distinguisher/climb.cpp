#include <fmt/core.h>

#include "common/base/units.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/cipher/variants.hpp"
#include "coordinator/research/audit/distinguisher/differences.hpp"
#include "coordinator/research/audit/distinguisher/integrals.hpp"
#include "coordinator/research/audit/distinguisher/margin.hpp"

namespace counterchain::audit {
namespace {

// The cipher with ever more of its rounds, and at last itself.
class Ladder {
 public:
  explicit Ladder(const Cipher& cipher) : top_(cipher), variant_(variant_of(cipher)) {}

  std::size_t size() const { return variant_ ? variant_->rounds - least_rounds() + 1 : 1; }
  unsigned rounds_at(std::size_t rung) const {
    return least_rounds() + static_cast<unsigned>(rung);
  }
  const Cipher& at(std::size_t rung) const {
    return variant_ ? cipher_named(Variant{variant_->family, variant_->key, rounds_at(rung)}.name())
                    : top_;
  }
  // A plug-in may be right for only some numbers of rounds, such as the even ones.
  bool holds(std::size_t rung) const { return fault_of(at(rung)).empty(); }

 private:
  unsigned least_rounds() const { return variant_ ? variant_->family->variants.least_rounds : 1; }

  const Cipher& top_;
  std::optional<Variant> variant_;
};

// Screens the differences on the most rounds that still tell them apart cheaply. Returns that rung.
std::size_t screen(DifferenceSearch& search, const Ladder& ladder) {
  std::optional<std::size_t> highest;
  for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
    if (ladder.holds(rung)) {
      if (!search.is_plainly_weak(ladder.at(rung)) && highest) {
        break;
      }
      highest = rung;
    }
  }
  search.screen(ladder.at(highest.value_or(0)));
  return highest.value_or(0);
}

// Only an integral of one byte, in many bits, is worth 2^33 more blocks.
std::optional<Witness> extended_integral(const Subject& subject, const Ladder& ladder,
                                         std::size_t rung, const std::optional<Witness>& below,
                                         Patience& patience) {
  constexpr double most_seconds = 40;
  if (!below || below->difference.count() != 8 || below->mask.count() < 32) {
    return std::nullopt;
  }
  // A cipher's last round may leave out the mixing, as AES's does.
  for (std::size_t few = 0; few < std::min<std::size_t>(2, rung); ++few) {
    const auto group = ladder.holds(few) ? closed_group_in(subject, ladder.at(few)) : std::nullopt;
    if (group && patience.allows(std::uint64_t{1} << 33, most_seconds)) {
      return confirm_integral(subject, ladder.at(rung), *group, below->mask);
    }
  }
  return std::nullopt;
}

}  // namespace

Check distinguisher(const Subject& whole_scheme) {
  const Cipher& cipher = whole_scheme.scheme.cipher();
  // A mode's IV would take some of the random draws.
  const Subject subject{Scheme({std::string(cipher.name), "ecb"}), whole_scheme.seed,
                        whole_scheme.threads};
  std::optional<Witness> witness = find_integral(subject, cipher, 1);
  if (!witness) {
    const Ladder ladder(cipher);
    DifferenceSearch search(subject);
    for (std::size_t rung = screen(search, ladder) + 1; rung + 1 < ladder.size(); ++rung) {
      if (ladder.holds(rung) && !search.rank(ladder.at(rung))) {
        break;
      }
    }
    witness = search.find(cipher);
  }
  if (!witness) {
    return {.name = "distinguisher",
            .value = 0,
            .expected = 0,
            .grade = Grade::pass,
            .detail =
                fmt::format("A search over input differences and output masks of one and two "
                            "bits, and integrals of a byte, does not tell the bare {} from random.",
                            cipher.name)};
  }
  const std::optional<Variant> variant = variant_of(cipher);
  return {.name = "distinguisher",
          .value = std::abs(witness->correlation),
          .expected = 0,
          .grade = Grade::fail,
          .p_value = witness->p_value,
          .detail = fmt::format("{} can be told from random{}. {}", cipher.name,
                                variant ? " at " + counted(variant->rounds, "round") : "",
                                describe(*witness, cipher.block_size))};
}

const Margin::Step* Margin::last_distinguished() const {
  const auto last = std::ranges::find_if(steps.rbegin(), steps.rend(),
                                         [](const Step& step) { return step.witness.has_value(); });
  return last == steps.rend() ? nullptr : &*last;
}

void require_rounds_to_climb(const Cipher& cipher) {
  select_kernel(cipher, auto_kernel);
  if (!variant_of(cipher)) {
    throw Error(Failure::usage,
                fmt::format("{} takes no `rounds=`, so its rounds cannot be tested one by one",
                            cipher.name),
                "without --margin, the check `distinguisher` tests it whole");
  }
  const Ladder ladder(cipher);
  std::size_t rung = 0;
  while (!ladder.holds(rung)) {
    ++rung;
  }
  if (rung != 0 && rung + 1 == ladder.size()) {
    throw Error(
        Failure::usage,
        fmt::format("{} cannot be climbed, since it fails its self-test with fewer rounds: {}",
                    cipher.name, fault_of(ladder.at(rung - 1))));
  }
}

Margin climb(const Subject& subject, const std::function<void(unsigned)>& starting) {
  const Ladder ladder(subject.scheme.cipher());
  Margin margin{&subject.scheme.cipher(), ladder.rounds_at(ladder.size() - 1)};
  DifferenceSearch search(subject);
  const std::size_t screened = screen(search, ladder);
  const Cipher* below = nullptr;
  std::optional<Witness> integral_below;
  for (std::size_t rung = 0, misses = 0; rung < ladder.size() && misses < 2; ++rung) {
    const Cipher& cipher = ladder.at(rung);
    Margin::Step& step = margin.steps.emplace_back(Margin::Step{ladder.rounds_at(rung)});
    if (!ladder.holds(rung)) {
      step.note = fmt::format("It failed its self-test: {}.", fault_of(cipher));
      step.is_tested = false;
      continue;
    }
    starting(step.rounds);
    Patience patience(subject, cipher);
    const std::optional<Witness> integral = find_integral(subject, cipher, 1);
    step.witness = integral;
    if (!step.witness) {
      step.witness = search.find(cipher);
    }
    if (!step.witness && misses == 0) {
      step.witness = find_integral(subject, cipher, 2);
    }
    if (!step.witness) {
      step.witness = extended_integral(subject, ladder, rung, integral_below, patience);
    }
    if (!step.witness && misses == 0 && below != nullptr) {
      step.witness = search.find_thoroughly(cipher, *below, patience);
    }
    if (!step.witness && patience.has_refused()) {
      step.note = "The largest searches were left out, since the cipher is too slow for them here.";
    }
    if (step.witness && rung > screened) {
      search.rank(cipher);
    }
    below = &cipher;
    integral_below = integral;
    misses = step.witness ? 0 : misses + 1;
  }
  return margin;
}

}  // namespace counterchain::audit
