#include "common/crypto/plugin/plugin_cipher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <list>

#include "common/base/error.hpp"
#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/crypto/cipher/scalar.hpp"

namespace counterchain {
namespace {

using Plugin = struct counterchain_cipher;

constexpr unsigned most_plugin_rounds = 4096;
// Code often casts the blocks to words or vectors.
constexpr std::size_t block_alignment = 16;

class PluginCipher final : public BlockCipher {
 public:
  PluginCipher(ByteView key, const Plugin* plugin, unsigned rounds)
      : BlockCipher(plugin->block_bytes), plugin_(*plugin), state_(lines_for(plugin->state_bytes)) {
    plugin_.setup(state_.data(), key.data(), rounds);
  }
  ~PluginCipher() override { wipe(state_.data(), state_.size() * sizeof(Line)); }

  void encrypt_blocks(ByteView in, MutableBytes out) override { run(plugin_.encrypt, in, out); }
  void decrypt_blocks(ByteView in, MutableBytes out) override { run(plugin_.decrypt, in, out); }

 private:
  struct alignas(64) Line {
    std::array<std::uint8_t, 64> bytes;
  };

  static std::size_t lines_for(std::size_t bytes) {
    return std::max<std::size_t>(1, divide_rounding_up(bytes, sizeof(Line)));
  }

  void run(decltype(Plugin::encrypt) function, ByteView in, MutableBytes out) const {
    alignas(block_alignment) std::array<std::uint8_t, batch_bytes> spare;
    // In batches, so that the copy is still in the cache.
    for (std::size_t at = 0; at < in.size(); at += batch_bytes) {
      const ByteView some = in.subspan(at, std::min(batch_bytes, in.size() - at));
      const MutableBytes target = out.subspan(at, some.size());
      const bool is_aligned =
          reinterpret_cast<std::uintptr_t>(target.data()) % block_alignment == 0;
      const MutableBytes blocks = is_aligned ? target : MutableBytes(spare).first(some.size());
      copy_bytes(some, blocks);
      function(state_.data(), blocks.data(), some.size() / block_size());
      copy_bytes(blocks, target);
    }
  }

  const Plugin& plugin_;
  std::vector<Line> state_;
};

void require_field(bool holds, const std::string& problem) {
  if (!holds) {
    throw Error(Failure::usage, problem);
  }
}

void require_within(std::string_view field, std::size_t value, std::size_t least,
                    std::size_t most) {
  require_field(
      value >= least && value <= most,
      fmt::format("its `{}` is {}, and must be from {} to {}", field, value, least, most));
}

std::string_view text_at(const char* text) { return text == nullptr ? "" : text; }

bool is_plain_name(std::string_view name) {
  constexpr std::size_t longest = 32;
  return !name.empty() && name.size() <= longest &&
         std::isalnum(static_cast<unsigned char>(name[0])) != 0 &&
         name.find_first_not_of(
             "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") ==
             std::string_view::npos;
}

void check_shape(const Plugin& plugin) {
  require_field(plugin.abi == COUNTERCHAIN_PLUGIN_ABI,
                fmt::format("its `abi` is {}, and this program's COUNTERCHAIN_PLUGIN_ABI is {}",
                            plugin.abi, COUNTERCHAIN_PLUGIN_ABI));
  require_field(is_plain_name(text_at(plugin.name)),
                fmt::format("its `name` is '{}', and must be up to 32 letters, digits, dashes and "
                            "underscores, with a letter or a digit first",
                            printable(text_at(plugin.name))));
  require_field(plugin.block_bytes == 8 || plugin.block_bytes == max_block_size,
                fmt::format("its `block_bytes` is {}, and must be 8 or 16", plugin.block_bytes));
  require_within("key_bytes", plugin.key_bytes, 1, 64);
  require_within("rounds", plugin.rounds, 1, most_plugin_rounds);
  require_within("state_bytes", plugin.state_bytes, 0, 16 * mebibyte);
}

// Mistakes that the heap would hide from the self-test, or that would pass it.
std::string fault_in_calls(const Plugin& plugin, unsigned rounds) {
  static constexpr std::uint8_t untouched = 0xa5;
  constexpr std::size_t margin = 256 * kibibyte;
  const auto is_intact = [](ByteView bytes) {
    return std::ranges::count(bytes, untouched) == std::ssize(bytes);
  };
  Bytes room(plugin.state_bytes + margin, untouched);
  const MutableBytes aligned =
      MutableBytes(room).subspan(-reinterpret_cast<std::uintptr_t>(room.data()) % 64);
  Bytes key(plugin.key_bytes);
  std::ranges::generate(key, [n = 0]() mutable { return static_cast<std::uint8_t>(n += 29); });
  const auto block_after = [&](unsigned so_many) {
    Bytes block(margin, untouched);
    std::ranges::fill(aligned.first(plugin.state_bytes), 0);
    plugin.setup(aligned.data(), key.data(), so_many);
    plugin.encrypt(aligned.data(), block.data(), 1);
    return block;
  };
  const Bytes block = block_after(rounds);
  if (!is_intact(aligned.subspan(plugin.state_bytes))) {
    return fmt::format("it writes past the {} bytes of its `state_bytes`", plugin.state_bytes);
  }
  if (!is_intact(ByteView(block).subspan(plugin.block_bytes))) {
    return "`encrypt` writes past its `count` blocks";
  }
  // At the worst alignment, so that code which needs more crashes here, and not in a job.
  Bytes many(margin);
  std::uint8_t* odd = &many[(block_alignment - reinterpret_cast<std::uintptr_t>(many.data())) % 64];
  for (const auto function : {plugin.encrypt, plugin.decrypt}) {
    function(aligned.data(), odd, batch_bytes / plugin.block_bytes);
  }
  if (rounds != plugin.rounds && block == block_after(plugin.rounds)) {
    return fmt::format(
        "it gives the same bytes as with all {} rounds, so `setup`'s `rounds` is "
        "ignored",
        plugin.rounds);
  }
  return {};
}

std::vector<Kernel> plugin_kernels(const Plugin* plugin, unsigned rounds) {
  return {{.name = scalar_kernel, .make = maker_of<PluginCipher>(plugin, rounds), .own_test = [=] {
             return fault_in_calls(*plugin, rounds);
           }}};
}

Cipher row_of(const Plugin& plugin, std::string_view version,
              const decltype(Variants::kernels)& kernels) {
  return {
      .name = plugin.name,
      .block_size = plugin.block_bytes,
      .key_size = plugin.key_bytes,
      .weakness = "it is a plug-in, for experiments only",
      .known_answer = {text_at(plugin.key), text_at(plugin.plaintext), text_at(plugin.ciphertext)},
      .kernels = kernels(plugin.rounds),
      .variants = {.keys = {{8 * plugin.key_bytes, plugin.rounds}}, .kernels = kernels},
      .plugin_version = version};
}

}  // namespace

Cipher cipher_from(const Plugin& plugin, std::string_view version) {
  check_shape(plugin);
  require_field(plugin.setup != nullptr, "it has no `setup`");
  require_field(plugin.encrypt != nullptr, "it has no `encrypt`");
  require_field(plugin.decrypt != nullptr, "it has no `decrypt`");
  return row_of(plugin, version, std::bind_front(plugin_kernels, &plugin));
}

void add_stand_in(const std::string& name, unsigned block_bytes, unsigned key_bytes,
                  unsigned rounds) {
  if (std::ranges::any_of(ciphers(),
                          [&](const Cipher& row) { return same_name(row.name, name); })) {
    return;
  }
  // Never freed, like ciphers().
  static auto& names = *new std::list<std::string>;
  const Plugin shape{COUNTERCHAIN_PLUGIN_ABI, names.emplace_back(name).c_str(), block_bytes,
                     key_bytes, rounds};
  check_shape(shape);
  Cipher row = row_of(shape, "absent", [](unsigned /*rounds*/) {
    return std::vector<Kernel>{{.name = scalar_kernel, .own_test = [] {
                                  return "its code is not loaded, so give --plugin FILE";
                                }}};
  });
  // Another run may have had a version with more.
  row.variants.keys.front().most_rounds = most_plugin_rounds;
  add_cipher(std::move(row));
}

}  // namespace counterchain
