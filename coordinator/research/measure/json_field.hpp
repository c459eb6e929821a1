#pragma once

#include <optional>
#include <vector>

#include "common/base/error.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain {

// Throws a usage error that names the file and the place, also for a key given twice. It
// leaves out what the key `unwanted` holds.
Json parse_object(std::string_view text, const std::string& file,
                  std::optional<std::string_view> unwanted = {});

// A value in a file, read strictly. Each error names the file and the place, as in claims[2].at.
class JsonField {
 public:
  // The JSON must outlive it.
  JsonField(const Json& json, std::string file, std::string place = {})
      : json_(&json), file_(std::move(file)), place_(std::move(place)) {}

  const Json& json() const { return *json_; }

  // It must be an object with no other keys.
  void allow_only(const std::vector<std::string_view>& keys) const;
  std::optional<JsonField> find(std::string_view key) const;
  JsonField at(std::string_view key) const;
  void require(std::string_view key) const { at(key); }
  // Under that key, where one value may stand for a list of it. None if the key is missing.
  std::vector<JsonField> items(std::string_view key, std::size_t most = SIZE_MAX) const;

  std::string text() const;
  double number(double least = -1e15, double most = 1e15) const;
  std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  bool flag() const;
  // The index of the word that it is, letter for letter.
  std::size_t among(const std::vector<std::string_view>& words) const;

  // These give the usual value if the key is missing.
  std::string text(std::string_view key) const { return find(key) ? at(key).text() : ""; }
  bool flag(std::string_view key, bool usual = false) const {
    return find(key) ? at(key).flag() : usual;
  }

  // What `read` makes of the value under that key, or nothing if it is missing.
  template <typename Read>
  auto if_any(std::string_view key, const Read& read) const {
    return find(key) ? std::optional(read(at(key))) : std::nullopt;
  }

  // What `read` makes of each of its items().
  template <typename Read>
  auto each(std::string_view key, std::size_t most, const Read& read) const {
    std::vector<decltype(read(*this))> all;
    for (const JsonField& item : items(key, most)) {
      all.push_back(read(item));
    }
    return all;
  }

  [[noreturn]] void refuse(std::string_view cause, const std::string& hint = {}) const;

  // Blames this place for what `check` throws.
  template <typename Check>
  decltype(auto) blame(const Check& check) const {
    try {
      return check();
    } catch (const Error& error) {
      refuse(error.what(), error.hint());
    }
  }

  // What `parse` makes of its text.
  template <typename Parse>
  auto parsed(const Parse& parse) const {
    const std::string words = text();
    return blame([&] { return parse(words); });
  }

 private:
  void expect(bool is_so, std::string_view kind) const;

  const Json* json_;
  std::string file_;
  std::string place_;
};

}  // namespace counterchain
