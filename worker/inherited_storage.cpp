#include "worker/inherited_storage.hpp"

namespace counterchain {

InheritedStorage::InheritedStorage(std::optional<int> input, std::optional<int> output)
    : input_(input ? File::duplicate(*input, "the input") : File()),
      output_(output ? File::duplicate(*output, "the output") : File()) {}

void InheritedStorage::read(std::uint64_t offset, MutableBytes out) {
  if (input_.descriptor() < 0) {
    throw Error(Failure::workers, "it was started without --input-fd");
  }
  if (input_.read(out, offset) != out.size()) {
    throw changed_while_read(input_.name());
  }
}

}  // namespace counterchain
