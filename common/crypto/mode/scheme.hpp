#pragma once

#include <string>
#include <vector>

#include "common/crypto/block_keys/generator.hpp"
#include "common/crypto/mode/mode.hpp"
#include "common/crypto/mode/padding.hpp"

namespace counterchain {

inline constexpr unsigned max_processes = 16;
inline constexpr std::string_view no_block_keys = "none";

// A scheme as flags, tasks and headers give it.
struct SchemeNames {
  std::string cipher = "aes-256";
  std::string mode = "cc";
  std::string block_keys{no_block_keys};
  unsigned processes = max_processes;
};

// A cipher, a mode and perhaps a block-key generator that work together.
class Scheme {
 public:
  // Throws a usage error that says what would work.
  explicit Scheme(const SchemeNames& names = {});

  const Cipher& cipher() const { return *cipher_; }
  const Mode& mode() const { return *mode_; }
  // Null without block keys.
  const Generator* generator() const { return generator_; }
  unsigned processes() const { return processes_; }

  SchemeNames names() const;
  // Such as "serpent in ecb with bkg".
  std::string description() const;
  // One for each weak part, such as "des: its 56-bit key ...". Empty for a sound scheme.
  std::vector<std::string> weaknesses() const;

  // The state includes the generator's.
  Sizes sizes() const;
  Cut cut(Direction direction) const;
  // The same for a caller of KeyedScheme::gather(), who may cut more modes anywhere.
  Cut cut_when_gathering(Direction direction) const;

  // Throws for a plug-in, since a file must open wherever this program runs.
  void check_for_sealed_files() const;
  void check_key(ByteView key) const;
  void check_iv(Direction direction, ByteView iv) const;
  // Throws if there is some, and the mode takes none.
  void check_associated_data(ByteView data) const;

  // None for a mode that does not pad.
  Bytes padding_for(Padding padding, std::uint64_t plaintext_size) const;
  std::size_t padding_in(Padding padding, ByteView body_end) const;

  std::uint64_t message_size(Padding padding, std::uint64_t plaintext_size) const;
  // Throws if no message of this scheme has that size.
  std::uint64_t body_size(std::uint64_t message_size) const;

  // The scheme that runs a body of this size: one `ecb` block takes the user's key itself.
  Scheme for_body(std::uint64_t body_size) const;

 private:
  const Cipher* cipher_;
  const Mode* mode_;
  const Generator* generator_;
  unsigned processes_;
};

bool suits(const Mode& mode, const Cipher& cipher);
bool takes_block_keys(const Cipher& cipher);

}  // namespace counterchain
