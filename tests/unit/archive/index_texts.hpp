#pragma once

#include "coordinator/archive/index_text.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {

inline std::string text_for(const Index& index, IndexKind kind = IndexKind::snapshot) {
  std::string text;
  write_index(index, kind, [&](ByteView more) { text += text_of(more); });
  return text;
}

inline Index index_from(std::string_view text, IndexKind kind = IndexKind::snapshot) {
  MemoryInput input(bytes_of(text));
  return IndexReader(input, kind).rest();
}

// The first of one text gives way to the other.
using Edit = std::pair<std::string_view, std::string_view>;

inline std::string edited(std::string_view text, const Edit& edit) {
  return std::string(text).replace(text.find(edit.first), edit.first.size(), edit.second);
}

inline void expect_each_malformed(std::string_view text, IndexKind kind,
                                  const std::vector<Edit>& edits) {
  for (const Edit& edit : edits) {
    EXPECT_TRUE(
        fails(Failure::damaged, "malformed at line", [&] { index_from(edited(text, edit), kind); }))
        << edit.first << " as " << edit.second.substr(0, 60);
  }
}

}  // namespace counterchain::test
