// DES with any number of its rounds.
#include "common/cipher/des/tables.hpp"
#include "common/cipher/family.hpp"

namespace counterchain {
namespace {

class ReducedDes final : public BlockCipher {
 public:
  ReducedDes(ByteView key, unsigned rounds)
      : BlockCipher(des_family::block_bytes),
        keys_(des_family::schedule_keys(key), des_family::table_key),
        rounds_(rounds) {}

  void encrypt_blocks(ByteView in, MutableBytes out) override {
    des_family::rounds_by_table({&keys_.all().front(), 1, 1}, rounds_, in, out);
  }

  void decrypt_blocks(ByteView in, MutableBytes out) override {
    des_family::rounds_by_table({&keys_.all()[rounds_ - 1], -1, 1}, rounds_, in, out);
  }

 private:
  des_family::RoundKeys<des_family::TableKey> keys_;
  unsigned rounds_;
};

std::vector<Kernel> reduced_kernels(unsigned rounds) {
  return {{scalar_kernel, false, make_in_rounds<ReducedDes>(rounds)}};
}

}  // namespace

Family des_variants() {
  return {.name = "des", .keys = {{64, des_family::rounds_per_pass}}, .kernels = reduced_kernels};
}

}  // namespace counterchain
