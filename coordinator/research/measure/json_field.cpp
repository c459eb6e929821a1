#include "coordinator/research/measure/json_field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/names.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

// An object or a list that the parser is in.
struct Level {
  std::set<std::string> keys;
  std::string key;
  std::size_t items = 0;
};

[[noreturn]] void refuse_at(const std::vector<Level>& levels, const std::string& file,
                            std::string_view cause) {
  std::string place;
  for (const Level& level : levels) {
    place += level.keys.empty() ? fmt::format("[{}]", level.items)
                                : fmt::format("{}{}", place.empty() ? "" : ".", level.key);
  }
  JsonField(Json(), file, place).refuse(cause);
}

}  // namespace

Json parse_object(std::string_view text, const std::string& file,
                  std::optional<std::string_view> unwanted) {
  constexpr std::size_t most_levels = 16;
  constexpr std::size_t most_keys = 2000;
  std::vector<Level> levels;
  // The library keeps the last of two equal keys without a word, copies by recursion, and takes
  // quadratic time over a very wide object.
  const auto watch = [&](std::size_t depth, Json::parse_event_t event, const Json& parsed) {
    using enum Json::parse_event_t;
    levels.resize(depth);
    if (event == key) {
      Level& level = levels.back();
      level.key = parsed.get<std::string>();
      if (!level.keys.insert(level.key).second) {
        refuse_at(levels, file, "the key is given twice");
      }
    }
    if (depth > most_levels || (event == key && levels.back().keys.size() > most_keys)) {
      refuse_at(levels, file, depth > most_levels ? "nested too deeply" : "too many keys");
    }
    if (depth != 0 && (event == value || event == object_end || event == array_end)) {
      ++levels.back().items;
    }
    return event != key || depth != 1 || levels.back().key != unwanted;
  };
  try {
    Json json = Json::parse(text, watch);
    if (!json.is_object()) {
      refuse_at({}, file, "it must be a JSON object, in { }");
    }
    return json;
  } catch (const Json::exception& error) {
    constexpr std::size_t longest = 200;
    const std::string_view cause = error.what();
    refuse_at({}, file, fmt::format("bad JSON: {}", cause.substr(cause.find("] ") + 2, longest)));
  }
}

void JsonField::refuse(std::string_view cause, const std::string& hint) const {
  throw Error(
      Failure::usage,
      printable(fmt::format("{}: {}{}{}", file_, place_, place_.empty() ? "" : ": ", cause)), hint);
}

void JsonField::expect(bool is_so, std::string_view kind) const {
  if (!is_so) {
    refuse(fmt::format("it must be {}", kind));
  }
}

void JsonField::allow_only(const std::vector<std::string_view>& keys) const {
  expect(json_->is_object(), "an object, in { }");
  for (const auto& item : json_->items()) {
    if (std::ranges::count(keys, item.key()) == 0) {
      blame([&] { throw_unknown_name("key", item.key(), keys); });
    }
  }
}

std::optional<JsonField> JsonField::find(std::string_view key) const {
  expect(json_->is_object(), "an object, in { }");
  const auto found = json_->find(std::string(key));
  if (found == json_->end()) {
    return std::nullopt;
  }
  return JsonField(*found, file_, fmt::format("{}{}{}", place_, place_.empty() ? "" : ".", key));
}

JsonField JsonField::at(std::string_view key) const {
  std::optional<JsonField> found = find(key);
  if (!found) {
    refuse(fmt::format("the key '{}' is missing", key));
  }
  return *std::move(found);
}

std::vector<JsonField> JsonField::items(std::string_view key, std::size_t most) const {
  const std::optional<JsonField> list = find(key);
  if (!list || !list->json_->is_array()) {
    return list ? std::vector{*list} : std::vector<JsonField>();
  }
  list->expect(list->json_->size() <= most, fmt::format("a list of at most {}", most));
  std::vector<JsonField> all;
  for (const Json& item : *list->json_) {
    all.emplace_back(item, file_, fmt::format("{}[{}]", list->place_, all.size()));
  }
  return all;
}

std::string JsonField::text() const {
  expect(json_->is_string(), "text, in quotes");
  return json_->get<std::string>();
}

double JsonField::number(double least, double most) const {
  expect(json_->is_number(), "a number, without quotes");
  const auto value = json_->get<double>();
  expect(value >= least && value <= most, fmt::format("from {:g} to {:g}", least, most));
  return value;
}

std::uint64_t JsonField::count(std::uint64_t least, std::uint64_t most) const {
  const double value = json_->is_number() ? json_->get<double>() : NAN;
  expect(value == std::floor(value) && value >= static_cast<double>(least) &&
             value <= static_cast<double>(most),
         fmt::format("a whole number from {} to {}, without quotes", least, most));
  return static_cast<std::uint64_t>(value);
}

bool JsonField::flag() const {
  expect(json_->is_boolean(), "true or false, without quotes");
  return json_->get<bool>();
}

std::size_t JsonField::among(const std::vector<std::string_view>& words) const {
  const std::string word = text();
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    blame([&] { throw_unknown_name("value", word, words); });
  }
  return found - words.begin();
}

}  // namespace counterchain
