#pragma once

#include <nlohmann/json.hpp>

namespace counterchain {

using Json = nlohmann::ordered_json;

// Indented, with a final newline. File names need not be UTF-8, so bad bytes are replaced.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace counterchain
