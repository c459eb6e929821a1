#pragma once

#include <optional>
#include <string>

#include "common/crypto/cipher/cipher.hpp"

// Ciphers whose names carry parameters, such as speck:key=256:rounds=7.
namespace counterchain {

struct Variant {
  // The row of ciphers() that it varies.
  const Cipher* family;
  const KeyForm* key;
  unsigned rounds;

  // The spelling that is stored: sorted, and without defaults.
  std::string name() const;
  Variant with_usual_rounds() const { return {family, key, key->rounds}; }
};

// Such as "rounds=1..10".
std::string parameters_of(const Variants& variants);

// A row of ciphers() or a variant of one, which lasts as long. Any thread may call it.
const Cipher& cipher_named(std::string_view name);

// The stored names of all that a name stands for, which may have ranges such as rounds=4..12.
std::vector<std::string> ciphers_in_range(std::string_view name);

// The parameters of what cipher_named() has returned, unless it takes none.
std::optional<Variant> variant_of(const Cipher& cipher);

// A variant's own kernels set to the usual rounds, for which there is a known answer.
Cipher unreduced(const Variant& variant);

}  // namespace counterchain
