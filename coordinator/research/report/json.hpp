#pragma once

#include <nlohmann/json.hpp>

#include "common/base/text.hpp"

namespace counterchain {

using Json = nlohmann::ordered_json;

// Indented, with a final newline. File names need not be UTF-8, so bad bytes are replaced.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

// On one line, with no newline.
inline std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A file's name, and as FIELD_hex too if those would lose any of it.
inline void add_name(Json& json, const std::string& field, const std::string& name) {
  json[field] = name;
  if (!is_utf8(bytes_of(name))) {
    json[field + "_hex"] = to_hex(bytes_of(name));
  }
}

}  // namespace counterchain
