#pragma once

#include <limits>

#include "common/mode/keyed_scheme.hpp"

namespace counterchain {

// The size of a body that is planned before its stream has ended, which Cut::anywhere allows.
inline constexpr std::uint64_t unknown_size = std::numeric_limits<std::uint64_t>::max();

// A mode with one tag over the whole message. Each piece leaves its share of the tag in its state,
// and `join` makes the tag from those in both directions, so no piece knows if it is authentic.
struct Gathering {
  // Its states must be the same on every kernel, even after a partial block. Of each span, `join`
  // may use only the state and the end: a job moves the start as it cuts pieces.
  Mode mode;
  // For Cut::anywhere: adds the state that a piece ended in to that of any other pieces. `skip`
  // must leave a state with no share.
  void (*gather)(const Keyed&, MutableBytes total, ByteView ended) = nullptr;
  // Adds associated data, never empty, to the first span's planned state. Null if it takes none.
  void (*associate)(const Keyed&, MutableBytes state, ByteView data) = nullptr;
};

const std::vector<Gathering>& gatherings();

// The `sizes` of a mode whose message is the ciphertext and a tag of 16 bytes.
template <std::size_t LeastIv, std::size_t MostIv, std::size_t State>
Sizes sizes_with_tag(const Cipher& /*cipher*/) {
  return {.least_iv = LeastIv, .most_iv = MostIv, .sealed_iv = 12, .state = State, .trailer = 16};
}

// The `plan_decryption` of a mode whose message has no head.
template <auto Plan>
Layout plan_as_encryption(const Keyed& keyed, ByteView iv, std::uint64_t body_size,
                          const ReadAt& /*read*/) {
  return Plan(keyed, iv, 1, body_size);
}

// The one of that mode's name, or null.
const Gathering* gathering_of(const Mode& mode);

// A KeyedScheme's users expect it to refuse a forgery itself, so modes() has other rows for these
// modes. This gives the scheme whose pieces are spread, and whose caller must use check_tag().
// Any other scheme comes back as it is.
Scheme in_pieces(const Scheme& scheme);
bool is_in_pieces(const Scheme& scheme);

// Throws unless the states that the spans ended in give the message's trailer.
void check_tag(KeyedScheme& keyed, const Layout& layout, ByteView trailer);

// Throws if there is some, and the mode takes none.
void check_associated_data(const Scheme& scheme, ByteView data);

// A Gathering under a message's key.
class Gatherer {
 public:
  Gatherer(const Scheme& scheme, ByteView key);

  void associate(Layout& layout, ByteView data) const;
  // Takes the state that a piece ended in, in any order.
  void add(const Secret& ended);
  // What the span would have ended in, had its pieces run in order.
  const Secret& total() const { return total_; }

 private:
  const Gathering& gathering_;
  std::unique_ptr<BlockCipher> blocks_;
  Keyed keyed_;
  Secret total_;
};

}  // namespace counterchain
