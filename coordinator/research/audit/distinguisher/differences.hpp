#pragma once

#include "coordinator/research/audit/check.hpp"
#include "coordinator/research/audit/distinguisher/patience.hpp"
#include "coordinator/research/audit/distinguisher/witness.hpp"

namespace counterchain::audit {

struct Lead;

// A search over input differences and output masks of one and two bits. There are too many to try
// at length, so it carries the differences that do best on fewer rounds up to more.
class DifferenceSearch {
 public:
  explicit DifferenceSearch(const Subject& subject) : subject_(subject) {}

  // Whether a single flipped bit still shows plainly. It is cheap.
  bool is_plainly_weak(const Cipher& cipher) const;
  // Tries every difference briefly, and keeps the best.
  void screen(const Cipher& cipher);
  // Tries those that are kept, and moves any that shows a bias to the front. False if none does.
  bool rank(const Cipher& cipher);
  // Goes on from that with ever more pairs for ever fewer, until a find is confirmed.
  std::optional<Witness> find(const Cipher& cipher);
  // Goes on with many more pairs. The best wide mask of a round fewer often still holds, so it
  // also grows that cipher's masks by two bits at a time, and searches around the strongest.
  std::optional<Witness> find_thoroughly(const Cipher& cipher, const Cipher& below,
                                         Patience& patience);

 private:
  struct Stage;

  std::optional<Lead> run(const Cipher& cipher, const Stage& stage);
  std::optional<Witness> find(const Cipher& cipher, std::span<const Stage> stages);
  std::vector<BlockBits> strongest_masks(const Cipher& cipher, Patience& patience) const;
  std::optional<Witness> confirm(const Cipher& cipher, const Lead& lead) const;

  const Subject& subject_;
  // The most promising first.
  std::vector<BlockBits> kept_;
};

}  // namespace counterchain::audit
