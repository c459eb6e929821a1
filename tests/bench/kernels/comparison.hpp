#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/crypto/mode/scheme.hpp"

namespace counterchain::bench {

inline constexpr std::size_t message_size = mebibyte;
inline constexpr std::size_t most_segments = 8;

// Processes the bytes in place. There is spare room before and after them.
using Work = std::function<void(MutableBytes data)>;

// Contenders of one name are taken to be the same, and are measured once.
struct Contender {
  std::string name;
  // Null if this CPU cannot run it.
  Work work;
  // Runs before each `work`, and is not timed.
  Work prepare{};
  std::size_t size = message_size;
  // Why a peer that this CPU could run is missing, for the reader of the results.
  std::string absence{};
};

// Ours should be at least `target` times as fast as the fastest peer. Zero is no target.
struct Comparison {
  std::string title;
  double target = 0;
  Contender ours;
  std::vector<Contender> peers;
};

// Define one at namespace scope to add a file's comparisons to the program.
struct Comparisons {
  explicit Comparisons(std::vector<Comparison> (*make)());
};

// A fixed key or IV of up to 128 bytes.
ByteView key_bytes(std::size_t size);

// What a contender's name ends in.
std::string_view suffix(Direction direction);

// A raw message through the product's own interface, key set-up included.
Contender ours(const SchemeNames& names, Direction direction = Direction::encrypt,
               std::string_view kernel = auto_kernel);

// Likewise a sealed segment, with its tag.
Contender ours_sealed(const SchemeNames& names, Direction direction,
                      std::string_view kernel = auto_kernel);
// Several of that size, in one call.
Contender ours_sealing(std::size_t segments, const SchemeNames& names,
                       std::string_view kernel = auto_kernel, std::size_t size = message_size);

// The libraries, each keyed once. `algorithm` is the library's own name for the work.
Contender gcrypt_peer(const std::string& algorithm, const std::string& mode,
                      Direction direction = Direction::encrypt);  // "AES256", "ctr"
Contender openssl_peer(const std::string& algorithm,
                       Direction direction = Direction::encrypt);  // "aes-256-cbc"
// A bare cipher, such as "DES", runs as ECB.
Contender botan_peer(const std::string& algorithm,
                     Direction direction = Direction::encrypt);  // "DES/CBC/NoPadding", "CTR(DES)"

// These are loaded if tests/bench/peers.sh has got them. The first is AES-256 in `gcm` or `ocb`.
std::vector<Contender> fetched_libraries(const std::string& mode, Direction direction);
// As ours(), or with segments, as ours_sealing().
Contender earlier_release(const SchemeNames& names, std::size_t segments = 0);

// Takes a Crypto++ mode, such as CTR_Mode<Serpent>::Encryption.
template <typename CryptoppMode>
Contender cryptopp_peer(const std::string& name, std::size_t key_size) {
  const auto mode = std::make_shared<CryptoppMode>();
  if (mode->IsResynchronizable()) {
    mode->SetKeyWithIV(key_bytes(key_size).data(), key_size, key_bytes(mode->IVSize()).data());
  } else {
    mode->SetKey(key_bytes(key_size).data(), key_size);
  }
  return {"Crypto++ " + name,
          [mode](MutableBytes data) { mode->ProcessData(data.data(), data.data(), data.size()); }};
}

}  // namespace counterchain::bench
