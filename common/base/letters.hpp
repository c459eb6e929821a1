#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace counterchain {

// Valid UTF-8 on one line: control characters and stray bytes become question marks.
std::string plain_text(std::string_view text);

// The same, but they become \xHH. It leaves its own result, and the next one's, as it is.
std::string visible_text(std::string_view text);
// That with nothing lost, since a backslash is doubled.
std::string escaped_text(std::string_view text);

// As plain_text(), one code point at a time. They point into the text.
std::vector<std::string_view> letters_of(std::string_view text);

char32_t code_of(std::string_view letter);

}  // namespace counterchain
