#include "common/crypto/cipher/cipher.hpp"

#include <fmt/core.h>

#include "common/base/error.hpp"
#include "common/base/names.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"

namespace counterchain {
namespace {

Error unsound(const Cipher& cipher, const Kernel& kernel, std::string_view which,
              const Phrase& remedy) {
  const std::string fault = fault_of(cipher, kernel);
  if (cipher.is_plugin()) {
    return {Failure::usage, fmt::format("{} failed its self-test: {}", cipher.name, fault)};
  }
  return {Failure::workers,
          fmt::format("{} of {} failed its self-test: {}", which, cipher.name, fault),
          {"unless its code is new, this CPU or build computes wrongly; {}", remedy}};
}

}  // namespace

void cbc_encrypt(const Kernel& kernel, std::span<const KeyedChain> chains) {
  if (kernel.cbc_with_keys) {
    kernel.cbc_with_keys(chains);
    return;
  }
  for (const KeyedChain& chain : chains) {
    kernel.make(chain.key)->cbc_encrypt({&chain.span, 1});
  }
}

const Kernel& select_kernel(const Cipher& cipher, std::string_view name) {
  if (name == auto_kernel) {
    for (const Kernel& kernel : cipher.kernels) {
      if (is_sound(cipher, kernel)) {
        return kernel;
      }
    }
    throw unsound(cipher, cipher.kernels.back(), "every kernel", "use another machine");
  }
  std::vector<std::string_view> names;
  for (const Kernel& kernel : cipher.kernels) {
    if (!same_name(name, kernel.name)) {
      names.push_back(kernel.name);
    } else if (is_sound(cipher, kernel)) {
      return kernel;
    } else {
      throw unsound(cipher, kernel, fmt::format("the {} kernel", kernel.name),
                    {"use {}", Setting{"kernel", "auto"}});
    }
  }
  throw Error(Failure::usage, fmt::format("{} has no kernel '{}' on this CPU", cipher.name, name),
              {"{}use {}, or one of: {}", suggestion(name, names), Setting{"kernel", "auto"},
               comma_separated(names)});
}

}  // namespace counterchain
