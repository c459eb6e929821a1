#pragma once

#include "common/base/caller.hpp"
#include "common/container/key_slots.hpp"

namespace counterchain {

// What a rekey does to those who can open a file.
class KeyChange {
 public:
  KeyChange(std::vector<KeySlot> old_slots, const Credentials& from, const Credentials& to);

  // Throws if all new keys are public ones, and none is that of a key that the user has opened
  // with.
  void refuse_lockout(const std::string& name) const;
  // Who gains, keeps and loses access.
  void tell(const Caller& caller) const;

 private:
  std::vector<KeySlot> old_;
  std::vector<KeySlot> own_;
  std::vector<KeySlot> new_;
};

}  // namespace counterchain
