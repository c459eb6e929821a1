#include "coordinator/experiment/measure/json_field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/names.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

// Looks the text over before it is built: the library keeps the last of two equal keys without a
// word, and takes quadratic time over a very wide object.
class Inspector final : public nlohmann::json_sax<Json> {
 public:
  explicit Inspector(const std::string& file) : file_(file) {}

  bool null() override { return value(); }
  bool boolean(bool /*value*/) override { return value(); }
  bool number_integer(number_integer_t /*value*/) override { return value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return value(); }
  bool string(string_t& /*value*/) override { return value(); }
  bool binary(binary_t& /*value*/) override { return value(); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    constexpr std::size_t most_keys = 2000;
    Level& level = levels_.back();
    level.key = name;
    if (!level.keys.insert(name).second) {
      refuse("the key is given twice");
    }
    if (level.keys.size() > most_keys) {
      refuse("too many keys");
    }
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view cause = error.what();
    constexpr std::size_t longest = 200;
    JsonField(Json(), file_)
        .refuse(fmt::format("bad JSON: {}", cause.substr(cause.find("] ") + 2, longest)));
  }

 private:
  struct Level {
    std::set<std::string> keys;
    std::string key;
    std::size_t items = 0;
  };

  bool value() {
    if (!levels_.empty()) {
      ++levels_.back().items;
    }
    return true;
  }

  bool enter() {
    constexpr std::size_t most_levels = 16;
    if (levels_.size() == most_levels) {
      refuse("nested too deeply");
    }
    levels_.emplace_back();
    return true;
  }

  bool leave() {
    levels_.pop_back();
    return value();
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    std::string place;
    for (const Level& level : levels_) {
      place += level.keys.empty() ? fmt::format("[{}]", level.items)
                                  : fmt::format("{}{}", place.empty() ? "" : ".", level.key);
    }
    JsonField(Json(), file_, place).refuse(cause);
  }

  const std::string& file_;
  std::vector<Level> levels_;
};

}  // namespace

Json parse_object(std::string_view text, const std::string& file) {
  Inspector inspector(file);
  Json::sax_parse(text, &inspector);
  Json json = Json::parse(text);
  if (!json.is_object()) {
    JsonField(json, file).refuse("it must be a JSON object, in { }");
  }
  return json;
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

std::string JsonField::text(std::string_view key) const { return find(key) ? at(key).text() : ""; }

bool JsonField::flag(std::string_view key) const { return find(key) && at(key).flag(); }

std::optional<double> JsonField::number_if_any(std::string_view key) const {
  return find(key) ? std::optional(at(key).number()) : std::nullopt;
}

}  // namespace counterchain
