#include "coordinator/cli/scheme_flags.hpp"

#include "common/base/names.hpp"
#include "common/cipher/variants.hpp"
#include "coordinator/cli/list_flags.hpp"

namespace counterchain {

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

}  // namespace counterchain
