#include "common/crypto/mode/scheme.hpp"

#include <fmt/core.h>

#include "common/crypto/cipher/registry.hpp"
#include "common/crypto/cipher/variants.hpp"

namespace counterchain {
namespace {

bool mode_takes_block_keys(const Mode& mode) { return mode.block_keys != BlockKeyUse::never; }

const Generator* generator_named(std::string_view name) {
  return same_name(name, no_block_keys) ? nullptr
                                        : &find_named(generators(), name, "block-key generator");
}

}  // namespace

bool suits(const Mode& mode, const Cipher& cipher) {
  return mode.suits == nullptr || mode.suits(cipher);
}

bool takes_block_keys(const Cipher& cipher) {
  return cipher.kernels.front().key_per_block != nullptr;
}

Scheme::Scheme(const SchemeNames& names)
    : cipher_(&cipher_named(names.cipher)),
      mode_(&find_named(modes(), names.mode, "mode")),
      generator_(generator_named(names.block_keys)),
      processes_(names.processes) {
  if (!suits(*mode_, *cipher_)) {
    throw Error(Failure::usage, fmt::format("{} does not work with {}", mode_->name, cipher_->name),
                Phrase("{} takes {} {}; {} takes {} {}", mode_->name, Setting{"cipher"},
                       names_where(ciphers(), [&](const Cipher& c) { return suits(*mode_, c); }),
                       cipher_->name, Setting{"mode"},
                       names_where(modes(), [&](const Mode& m) { return suits(m, *cipher_); })));
  }
  if (generator_ && !(takes_block_keys(*cipher_) && mode_takes_block_keys(*mode_))) {
    throw Error(Failure::usage,
                fmt::format("block keys do not work with {} in {}", cipher_->name, mode_->name),
                Phrase("they take {} {} and {} {}", Setting{"cipher"},
                       names_where(ciphers(), takes_block_keys), Setting{"mode"},
                       names_where(modes(), mode_takes_block_keys)));
  }
  if (processes_ < 1 || processes_ > max_processes) {
    throw Error(Failure::usage, fmt::format("a message cannot have {} processes", processes_),
                {"use {} 1 to {}", Setting{"processes"}, std::to_string(max_processes)});
  }
}

SchemeNames Scheme::names() const {
  return {std::string(cipher_->name), std::string(mode_->name),
          std::string(generator_ ? generator_->name : no_block_keys), processes_};
}

std::string Scheme::description() const {
  return fmt::format("{} in {}{}{}", cipher_->name, mode_->name, generator_ ? " with " : "",
                     generator_ ? generator_->name : "");
}

std::vector<std::string> Scheme::weaknesses() const {
  std::vector<std::string> found;
  const auto add = [&](const auto* part) {
    if (part != nullptr && !part->weakness.empty()) {
      found.push_back(fmt::format("{}: {}", part->name, part->weakness));
    }
  };
  add(cipher_);
  add(mode_);
  add(generator_);
  return found;
}

Sizes Scheme::sizes() const {
  Sizes sizes = mode_->sizes(*cipher_);
  sizes.state += generator_ ? generator_->state_size : 0;
  return sizes;
}

Cut Scheme::cut(Direction direction) const {
  return direction == Direction::encrypt ? mode_->encryption : mode_->decryption;
}

Cut Scheme::cut_when_gathering(Direction direction) const {
  return mode_->gather != nullptr ? Cut::anywhere : cut(direction);
}

void Scheme::check_for_sealed_files() const {
  if (cipher_->is_plugin()) {
    throw Error(Failure::usage,
                fmt::format("{} is a plug-in, and a plug-in never seals a file", cipher_->name),
                "use it for raw messages only");
  }
}

void Scheme::check_key(ByteView key) const {
  if (key.size() != cipher_->key_size) {
    throw Error(
        Failure::usage,
        fmt::format("the key has {} bytes, and {} takes {}", key.size(), cipher_->name,
                    cipher_->key_size),
        {"give {}", Setting{"key-hex", fmt::format("with {} hex digits", 2 * cipher_->key_size)}});
  }
}

void Scheme::check_iv(Direction direction, ByteView iv) const {
  const Sizes limits = sizes();
  const bool carried_in_head = direction == Direction::decrypt && limits.head != 0;
  if ((iv.size() >= limits.least_iv && iv.size() <= limits.most_iv) ||
      (carried_in_head && iv.empty())) {
    return;
  }
  if (limits.most_iv == 0) {
    throw Error(Failure::usage, fmt::format("{} takes no IV", mode_->name),
                {"leave out {}", Setting{"iv-hex"}});
  }
  const auto range = [&](std::size_t scale) {
    return limits.least_iv == limits.most_iv
               ? std::to_string(scale * limits.most_iv)
               : fmt::format("{} to {}", scale * limits.least_iv, scale * limits.most_iv);
  };
  throw Error(
      Failure::usage,
      fmt::format("{} takes an IV of {} bytes, and {}", description(), range(1),
                  iv.empty() ? "none was given" : fmt::format("this one has {}", iv.size())),
      {"give {}", Setting{"iv-hex", fmt::format("with {} hex digits", range(2))}});
}

void Scheme::check_associated_data(ByteView data) const {
  if (!data.empty() && mode_->associate == nullptr) {
    throw Error(Failure::usage, fmt::format("{} takes no associated data", mode_->name),
                {"leave out {}, or use {} {}", Setting{"aad-hex"}, Setting{"mode"},
                 names_where(modes(), [](const Mode& mode) { return mode.associate != nullptr; })});
  }
}

Bytes Scheme::padding_for(Padding padding, std::uint64_t plaintext_size) const {
  return mode_->padded ? counterchain::padding_for(padding, plaintext_size, cipher_->block_size)
                       : Bytes();
}

std::size_t Scheme::padding_in(Padding padding, ByteView body_end) const {
  return mode_->padded ? counterchain::padding_in(padding, body_end, cipher_->block_size) : 0;
}

std::uint64_t Scheme::message_size(Padding padding, std::uint64_t plaintext_size) const {
  const Sizes added = sizes();
  return added.head + plaintext_size + padding_for(padding, plaintext_size).size() + added.trailer;
}

std::uint64_t Scheme::body_size(std::uint64_t message_size) const {
  const std::size_t added = sizes().head + sizes().trailer;
  if (message_size < added ||
      (mode_->padded && (message_size - added) % cipher_->block_size != 0)) {
    throw Error(Failure::damaged,
                fmt::format("no message of {} has {} bytes", description(), message_size),
                "the message was cut or extended, or the scheme is wrong");
  }
  return message_size - added;
}

Scheme Scheme::for_body(std::uint64_t body_size) const {
  Scheme scheme = *this;
  if (mode_->block_keys == BlockKeyUse::unless_one_block && body_size == cipher_->block_size) {
    scheme.generator_ = nullptr;
  }
  return scheme;
}

}  // namespace counterchain
