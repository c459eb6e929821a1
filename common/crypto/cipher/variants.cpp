#include "common/crypto/cipher/variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/crypto/cipher/registry.hpp"

namespace counterchain {
namespace {

const Cipher& row_named(std::string_view name) { return find_named(ciphers(), name, "cipher"); }

bool has_parameters(std::string_view name) { return name.find(':') != std::string_view::npos; }

// Reads the parameters of one name.
class NameReader {
 public:
  // The name is split first, since a row's name is read without its dashes and a number is not.
  explicit NameReader(std::string_view name) : row_(row_named(name.substr(0, name.find(':')))) {
    if (row_.variants.keys.empty()) {
      const auto varies = [](const Cipher& row) { return !row.variants.keys.empty(); };
      throw Error(Failure::usage, fmt::format("{} takes no parameters", row_.name),
                  "these do: " + names_where(ciphers(), varies));
    }
    for (const std::string_view parameter : split(name.substr(name.find(':') + 1), ':')) {
      take(parameter);
    }
  }

  std::vector<Variant> variants() const {
    std::vector<Variant> all;
    const auto [first_key, last_key] = range_in(
        key_, &row_.variants.keys.front(), [&](std::string_view bits) { return key_of(bits); });
    for (const KeyForm* key = first_key; key <= last_key; ++key) {
      const auto [first, last] = range_in(
          rounds_, key->rounds, [&](std::string_view count) { return rounds_of(count, *key); });
      for (unsigned rounds = first; rounds <= last; ++rounds) {
        all.push_back({&row_, key, rounds});
      }
    }
    return all;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(Failure::usage, cause,
                fmt::format("{} takes {}", row_.name, parameters_of(row_.variants)));
  }

 private:
  using Value = std::optional<std::string_view>;

  void take(std::string_view parameter) {
    const std::size_t equals = parameter.find('=');
    const std::string_view word = parameter.substr(0, equals);
    const bool is_key = same_name(word, "key") && row_.variants.keys.size() > 1;
    if (!is_key && !same_name(word, "rounds")) {
      refuse(fmt::format("{} has no parameter '{}'", row_.name, printable(word)));
    }
    Value& value = is_key ? key_ : rounds_;
    if (value) {
      refuse(fmt::format("{} is given its {} twice", row_.name, is_key ? "key" : "rounds"));
    }
    value = equals == std::string_view::npos ? "" : parameter.substr(equals + 1);
  }

  template <typename End, typename Read>
  std::pair<End, End> range_in(Value value, End usual, Read read) const {
    if (!value) {
      return {usual, usual};
    }
    const std::size_t dots = value->find("..");
    const End first = read(value->substr(0, dots));
    const End last = dots == std::string_view::npos ? first : read(value->substr(dots + 2));
    if (last < first) {
      refuse(fmt::format("the range {} runs backwards", printable(*value)));
    }
    return {first, last};
  }

  const KeyForm* key_of(std::string_view bits) const {
    std::vector<unsigned> sizes;
    for (const KeyForm& key : row_.variants.keys) {
      if (trimmed(bits) == std::to_string(key.bits)) {
        return &key;
      }
      sizes.push_back(key.bits);
    }
    // Someone may have put the key itself there.
    constexpr std::size_t longest_shown = 8;
    refuse(fmt::format("the key of {} must be one of {} bits{}", row_.name, fmt::join(sizes, ", "),
                       bits.size() > longest_shown ? "" : ", not '" + printable(bits) + "'"));
  }

  unsigned rounds_of(std::string_view count, const KeyForm& key) const {
    const std::string what = "the rounds of " + Variant{&row_, &key, key.rounds}.name();
    try {
      return static_cast<unsigned>(
          parse_count(count, what, row_.variants.least_rounds, key.most_rounds));
    } catch (const Error& error) {
      refuse(error.what());
    }
  }

  const Cipher& row_;
  Value key_;
  Value rounds_;
};

std::string weakness_of(const Variant& variant) {
  if (variant.rounds < variant.key->rounds) {
    return fmt::format("it runs only {} of its {} rounds", variant.rounds, variant.key->rounds);
  }
  return std::string(variant.rounds == variant.key->rounds ? variant.family->weakness
                                                           : Cipher().weakness);
}

// It has no number in libgcrypt, which would run the standard cipher.
Cipher nameless_cipher(const Variant& variant) {
  const Cipher& row = *variant.family;
  Cipher cipher{.block_size = row.block_size,
                .key_size = variant.key->bits / 8,
                .known_answer = variant.key == &row.variants.keys.front()
                                    ? row.known_answer
                                    : variant.key->known_answer,
                .kernels = row.variants.kernels(variant.rounds),
                .plugin_version = row.plugin_version};
  if (variant.rounds != variant.key->rounds) {
    cipher.known_answer = {};
  }
  for (Kernel& kernel : cipher.kernels) {
    if (!row.kernels.front().key_per_block) {
      kernel.key_per_block = nullptr;
    }
  }
  return cipher;
}

struct Kept {
  // What the cipher's own text points into.
  std::string weakness;
  Cipher cipher;
};

const Cipher& kept_cipher(const Variant& variant) {
  const std::string name = variant.name();
  if (!has_parameters(name)) {
    return *variant.family;
  }
  static std::mutex mutex;
  // Never freed, like ciphers(). Only valid names in their stored spelling get here, so it holds a
  // few hundred at most.
  static auto& by_name = *new std::map<std::string, Kept>;
  const std::scoped_lock lock(mutex);
  auto found = by_name.find(name);
  if (found == by_name.end()) {
    found = by_name.emplace(name, Kept{weakness_of(variant), nameless_cipher(variant)}).first;
    found->second.cipher.name = found->first;
    found->second.cipher.weakness = found->second.weakness;
  }
  return found->second.cipher;
}

}  // namespace

std::string Variant::name() const {
  return fmt::format("{}{}{}", family->name,
                     key == &family->variants.keys.front() ? "" : fmt::format(":key={}", key->bits),
                     rounds == key->rounds ? "" : fmt::format(":rounds={}", rounds));
}

std::string parameters_of(const Variants& variants) {
  std::vector<std::string> forms;
  forms.reserve(variants.keys.size());
  for (const KeyForm& key : variants.keys) {
    forms.push_back(fmt::format("{}rounds={}..{}",
                                variants.keys.size() > 1 ? fmt::format("key={}:", key.bits) : "",
                                variants.least_rounds, key.most_rounds));
  }
  return fmt::to_string(fmt::join(forms, ", "));
}

const Cipher& cipher_named(std::string_view name) {
  if (!has_parameters(name)) {
    return row_named(name);
  }
  const std::vector<Variant> variants = NameReader(name).variants();
  if (variants.size() > 1) {
    throw Error(Failure::usage,
                fmt::format("'{}' names {} ciphers, and one is needed here", printable(name),
                            variants.size()),
                fmt::format("ranges are for sweeps and audits; name one, such as {}",
                            variants.front().name()));
  }
  return kept_cipher(variants.front());
}

std::vector<std::string> ciphers_in_range(std::string_view name) {
  if (!has_parameters(name)) {
    return {std::string(row_named(name).name)};
  }
  std::vector<std::string> names;
  std::ranges::transform(NameReader(name).variants(), std::back_inserter(names), &Variant::name);
  return names;
}

std::optional<Variant> variant_of(const Cipher& cipher) {
  if (has_parameters(cipher.name)) {
    return NameReader(cipher.name).variants().front();
  }
  const std::vector<KeyForm>& keys = cipher.variants.keys;
  return keys.empty() ? std::nullopt
                      : std::optional(Variant{&cipher, &keys.front(), keys.front().rounds});
}

Cipher unreduced(const Variant& variant) { return nameless_cipher(variant.with_usual_rounds()); }

}  // namespace counterchain
