#include <algorithm>

#include "common/base/table.hpp"
#include "common/mode/gathering.hpp"

namespace counterchain {
namespace {

// Run in order, a span's last state has every share of the tag, and nothing needs gathering.
std::vector<Mode> with_gatherings(std::vector<Mode> rows) {
  for (const Gathering& gathering : gatherings()) {
    if (std::ranges::count(rows, gathering.mode.name, &Mode::name) == 0) {
      Mode& row = rows.emplace_back(gathering.mode);
      for (Cut* cut : {&row.encryption, &row.decryption}) {
        *cut = *cut == Cut::anywhere ? Cut::in_order : *cut;
      }
    }
  }
  return rows;
}

}  // namespace

// The tables are never freed, since a job may still be running when its program exits.

const std::vector<Gathering>& gatherings() {
  static const auto& table = *new std::vector<Gathering>{
      COUNTERCHAIN_ROW(Gathering, ccm_mode),  //
      COUNTERCHAIN_ROW(Gathering, gcm_mode),  //
      COUNTERCHAIN_ROW(Gathering, ocb_mode),  //
  };
  return table;
}

const std::vector<Mode>& modes() {
  static const auto& table = *new std::vector<Mode>(with_gatherings({
      COUNTERCHAIN_ROW(Mode, cc_mode),              //
      COUNTERCHAIN_ROW(Mode, ecb_mode),             //
      COUNTERCHAIN_ROW(Mode, cbc_mode),             //
      COUNTERCHAIN_ROW(Mode, cfb_mode),             //
      COUNTERCHAIN_ROW(Mode, ofb_mode),             //
      COUNTERCHAIN_ROW(Mode, ctr_mode),             //
      COUNTERCHAIN_ROW(Mode, ctr_triangular_mode),  //
      COUNTERCHAIN_ROW(Mode, whole_ccm_mode),       //
      COUNTERCHAIN_ROW(Mode, whole_gcm_mode),       //
  }));
  return table;
}

Sizes one_block_state(const Cipher& cipher) {
  const std::size_t block = cipher.block_size;
  return {.least_iv = block, .most_iv = block, .sealed_iv = block, .state = block};
}

void skip_to_last_block(MutableBytes state, std::uint64_t /*size*/, ByteView last_block) {
  copy_bytes(last_block, state);
}

}  // namespace counterchain
