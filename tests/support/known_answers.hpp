#pragma once

#include <string>
#include <vector>

#include "common/crypto/mode/scheme.hpp"

namespace counterchain::test {

// A row of tests/data/schemes.tsv.
struct SchemeVector {
  SchemeNames names;
  // Empty for a mode that does not pad.
  std::string padding;
  Bytes key;
  Bytes iv;
  Bytes plaintext;
  Bytes ciphertext;
  std::string label;

  Padding padding_used() const { return padding.empty() ? Padding::pkcs7 : padding_named(padding); }
  // Zero padding stays in place.
  Bytes decrypted() const;
};

std::vector<SchemeVector> scheme_vectors();

// Every cipher, mode and generator that work together.
std::vector<Scheme> all_schemes();

}  // namespace counterchain::test
