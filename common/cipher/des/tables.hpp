#pragma once

#include "common/cipher/des/engines.hpp"

namespace counterchain::des_family {

using TableKey = std::array<std::uint32_t, 2>;

TableKey table_key(std::uint64_t round_key);

void blocks_by_table(KeyOrder<TableKey> keys, ByteView in, MutableBytes out);

// Part of one pass.
void rounds_by_table(KeyOrder<TableKey> keys, std::size_t rounds, ByteView in, MutableBytes out);

// Encrypts the first `chains` columns.
void rows_by_table(KeyOrder<TableKey> keys, std::span<Row> rows, std::size_t chains);

}  // namespace counterchain::des_family
