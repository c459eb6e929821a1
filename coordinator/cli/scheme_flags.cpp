#include "coordinator/cli/scheme_flags.hpp"

#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/cipher/variants.hpp"
#include "coordinator/cli/list_flags.hpp"

namespace counterchain {
namespace {

Secret raw_key_from(const Options& options) {
  const std::string_view flag = options.one_of({"key-hex", "key-hex-file"});
  if (flag.empty()) {
    throw Error(Failure::usage, "--raw needs a key in hex",
                "use --key-hex-file FILE, or --key-hex HEX, which other users can see in `ps`");
  }
  const std::string value = options.text(flag);
  if (flag == "key-hex") {
    return Secret(from_hex(value, "--key-hex"));
  }
  const Secret text = read_text_file(value);
  Secret digits;
  for (const TextLine& line : content_lines(text)) {
    digits =
        Secret::joined(digits.view(), Secret::joined(bytes_of(line.text), bytes_of(" ")).view());
  }
  return Secret(from_hex(text_of(digits.view()), "the key in " + value));
}

}  // namespace

OptionGroup scheme_options() {
  return {"Scheme (`counterchain schemes` lists the names)",
          {{"cipher", "NAME",
            "the block cipher, or a variant such as speck:key=256 (default: aes-256)"},
           {"mode", "NAME", "the mode of operation (default: cc)"},
           {"block-keys", "NAME", "a generator of a key for each block (default: none)"},
           processes_option}};
}

SchemeNames scheme_from(const Options& options) {
  const SchemeNames usual;
  return {options.text("cipher", usual.cipher), options.text("mode", usual.mode),
          options.text("block-keys", usual.block_keys),
          static_cast<unsigned>(options.count("processes", 1, max_processes, usual.processes))};
}

SchemeLists scheme_lists_from(const Options& options) {
  const SchemeNames usual;
  const auto mode = [](std::string_view item) {
    return std::string(find_named(modes(), item, "mode").name);
  };
  const auto generator = [](std::string_view item) {
    return std::string(same_name(item, no_block_keys)
                           ? no_block_keys
                           : find_named(generators(), item, "block-key generator").name);
  };
  return {expanded_list_from(options, "cipher", usual.cipher, ciphers_in_range),
          list_from(options, "mode", usual.mode, mode),
          list_from(options, "block-keys", usual.block_keys, generator)};
}

OptionGroup sealing_options() {
  OptionGroup group = scheme_options();
  group.options.push_back({"allow-weak", "", "seal with a weak scheme"});
  group.options.push_back(
      {"segment-size", "SIZE", "the plaintext in each sealed segment (default: 1MiB)"});
  return group;
}

Sealing sealing_from(const Options& options) {
  return {.scheme = scheme_from(options),
          .segment_size = options.size("segment-size").value_or(default_segment_size),
          .allow_weak = options.is_on("allow-weak")};
}

OptionGroup raw_options() {
  return {"Raw message (for experiments and other tools; only ccm, gcm and ocb detect changes)",
          {{"raw", "", "the scheme's bare bytes, with no header"},
           {"key-hex", "HEX", "the cipher's key"},
           {"key-hex-file", "FILE", "the same, from a file"},
           {"iv-hex", "HEX", "the IV; cc draws and carries its own"},
           {"aad-hex", "HEX", "associated data, which the tag of ccm, gcm or ocb also covers"},
           {"padding", "NAME", "pkcs7 (default), none or zero, for ecb, cbc and cc"}}};
}

Raw raw_from(const Options& options) {
  Raw raw{.scheme = scheme_from(options)};
  const bool padded = Scheme(raw.scheme).mode().padded;
  raw.key = raw_key_from(options);
  if (options.has("iv-hex")) {
    raw.iv = from_hex(options.text("iv-hex"), "--iv-hex");
  }
  raw.aad = from_hex(options.text("aad-hex"), "--aad-hex");
  const Padding padding = padding_named(options.text("padding", "pkcs7"));
  // A config file's padding is for the modes that pad.
  if (padded || options.on_command_line("padding")) {
    raw.padding = padding;
  }
  raw.task_size = options.size("task-size");
  return raw;
}

void check_format_flags(const Options& options) {
  if (options.is_on("raw")) {
    options.refuse({"key", "recipient", "ask-passphrase", "passphrase-file", "ask-key-passphrase",
                    "key-passphrase-file", "no-recipient-slots"},
                   "is for sealed files; --raw takes --key-hex or --key-hex-file");
    options.refuse({"offset", "length", "salvage", "segment-size", "shared"},
                   "is for sealed files, not for --raw");
  } else {
    options.refuse({"key-hex", "key-hex-file", "iv-hex", "aad-hex", "padding"},
                   "needs --raw; a sealed file takes -k or a passphrase, and picks its own IVs");
    options.refuse({"task-size"}, "needs --raw; a sealed file's task is one --segment-size");
  }
}

}  // namespace counterchain
