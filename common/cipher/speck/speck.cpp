#include "common/cipher/lanes_tuning.hpp"

#include "common/cipher/speck/speck.hpp"

#include "common/cipher/lanes.hpp"
#include "common/cipher/speck/keyed.hpp"
#include "common/cipher/speck/speck_lanes.hpp"

namespace counterchain {

Cipher speck() {
  return {.name = "speck",
          .block_size = 16,
          .key_size = 16,
          .weakness = {},
          // From the designers' paper, appendix C.
          .known_answer = {"000102030405060708090a0b0c0d0e0f", "206d616465206974206571756976616c",
                           "180d575cdffe60786532787951985da6"},
          .kernels = followed_by(speck_lane_kernels(),
                                 {scalar_kernel, true, make_keyed<SingleLaneCipher<KeyedSpeck>>})};
}

Cipher speck_5r() {
  return {
      .name = "speck-5r",
      .block_size = 16,
      .key_size = 16,
      .weakness = "five rounds leave its output measurably biased",
      // Its paper gives none. This one is from tests/data/schemes.tsv.
      .known_answer = {"06bad707122a5f34508a9c36c8402afd", "5c3ef5b25f27624b7f0b6bb6b5ac8cfa",
                       "d5075cde0f868eb25d040e59ba4e8b6c"},
      .kernels = followed_by(speck_5r_lane_kernels(),
                             {scalar_kernel, false, make_keyed<SingleLaneCipher<KeyedSpeck5r>>})};
}

}  // namespace counterchain
