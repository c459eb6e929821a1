#include "coordinator/research/measure/costs.hpp"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <map>

#include "common/base/clock.hpp"
#include "common/crypto/cipher/scalar.hpp"
#include "common/crypto/mode/message.hpp"
#include "coordinator/research/measure/estimate.hpp"
#include "coordinator/research/measure/json_field.hpp"
#include "coordinator/research/measure/workload.hpp"

namespace counterchain {
namespace {

constexpr int cost_samples = 9;

// Making one costs what the allocation and the wipes around any key's set-up do.
class KeylessCipher final : public BlockCipher {
 public:
  explicit KeylessCipher(ByteView /*key*/) : BlockCipher(max_block_size) {}
  void encrypt_blocks(ByteView in, MutableBytes out) override { copy_bytes(in, out); }
  void decrypt_blocks(ByteView in, MutableBytes out) override { copy_bytes(in, out); }
};

double seconds_to_make(const decltype(Kernel::make)& make, Bytes& key) {
  constexpr double least_seconds = 2e-4;
  const double start = wall_seconds();
  for (unsigned made = 0;;) {
    for (const unsigned enough = 2 * made + 1; made < enough; ++made) {
      ++key[made % key.size()];
      make(key);
    }
    if (const double seconds = wall_seconds() - start; seconds >= least_seconds) {
      return seconds / made;
    }
  }
}

double key_setup_seconds(const Cipher& cipher, const Kernel& kernel) {
  Bytes key = seeded_data(cipher.key_size, 1);
  std::vector<double> samples(cost_samples);
  std::ranges::generate(samples, [&] {
    return seconds_to_make(kernel.make, key) - seconds_to_make(maker_of<KeylessCipher>(), key);
  });
  return std::max(0.0, median_of(samples).value);
}

Json cycles_per_byte(const Configuration& configuration, const EventCounter& cycles) {
  const Scheme scheme = configuration.scheme();
  const Bytes key = seeded_data(scheme.cipher().key_size, 1);
  const Bytes iv = seeded_data(scheme.sizes().least_iv, 2);
  const MessageSettings settings{scheme, key, iv, configuration.padding, configuration.kernel};
  const Bytes plaintext = seeded_data(configuration.bytes, 3);
  const Bytes message = encrypt_message(settings, plaintext);
  Bytes out(message.size());
  std::vector<double> samples;
  for (int sample = 0; sample < cost_samples; ++sample) {
    const std::optional<std::uint64_t> count = cycles.count([&] {
      if (configuration.direction == Direction::encrypt) {
        encrypt_message(settings, plaintext, out);
      } else {
        decrypt_message(settings, message, out);
      }
    });
    if (count) {
      samples.push_back(static_cast<double>(*count) / static_cast<double>(plaintext.size()));
    }
  }
  return samples.empty() ? Json() : Json(median_of(samples).value);
}

// Those that one thread cannot tell apart are one, at the largest of their sizes that fits a cache.
std::vector<Configuration> as_on_one_thread(const std::vector<Configuration>& configurations) {
  constexpr std::uint64_t most_bytes = 256 * kibibyte;
  std::vector<Configuration> distinct;
  for (const Configuration& each : configurations) {
    const Cipher& cipher = each.scheme().cipher();
    // A worker may have a kernel that this CPU lacks.
    if (each.kernel != auto_kernel &&
        std::ranges::count(cipher.kernels, each.kernel, &Kernel::name) == 0) {
      continue;
    }
    const Configuration alone{each.cipher,
                              each.mode,
                              each.block_keys,
                              each.processes,
                              std::string(select_kernel(cipher, each.kernel).name),
                              each.direction};
    const auto same = std::ranges::find_if(distinct, [&](Configuration other) {
      other.bytes = 0;
      return other == alone;
    });
    Configuration& row = same == distinct.end() ? distinct.emplace_back(alone) : *same;
    row.bytes = std::max(row.bytes, std::min(each.bytes, most_bytes));
  }
  return distinct;
}

}  // namespace

EventCounter::EventCounter(perf_type_id type, std::uint64_t event) {
  perf_event_attr wanted{};
  wanted.type = type;
  wanted.size = sizeof wanted;
  wanted.config = event;
  wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  wanted.exclude_kernel = 1;
  wanted.exclude_hv = 1;
  file_ = {static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)),
           "the counter of cycles"};
}

std::optional<std::uint64_t> EventCounter::count(const std::function<void()>& work) const {
  struct Reading {
    std::uint64_t events, time_enabled, time_running;
  };
  const auto reading = [&] {
    Reading now{};
    file_.read({reinterpret_cast<std::uint8_t*>(&now), sizeof now});
    return now;
  };
  const Reading before = reading();
  work();
  const Reading after = reading();
  // Others may have had the counter, or the thread may have been on a core of another kind.
  const bool ran_throughout =
      after.time_running - before.time_running == after.time_enabled - before.time_enabled;
  return ran_throughout && after.events != before.events
             ? std::optional(after.events - before.events)
             : std::nullopt;
}

Json measure_costs(const std::vector<Configuration>& configurations, const EventCounter& cycles) {
  Json rows = Json::array();
  std::map<const Kernel*, double> setups;
  for (const Configuration& each : as_on_one_thread(configurations)) {
    const Cipher& cipher = each.scheme().cipher();
    const Kernel& kernel = select_kernel(cipher, each.kernel);
    if (!setups.contains(&kernel)) {
      setups[&kernel] = key_setup_seconds(cipher, kernel);
    }
    rows.push_back({{"cipher", each.cipher},
                    {"mode", each.mode},
                    {"block_keys", each.block_keys},
                    {"processes", each.scheme().processes()},
                    {"direction", name_of(each.direction)},
                    {"kernel", kernel.name},
                    {"bytes", each.bytes},
                    {"cycles_per_byte", cycles.is_there() ? cycles_per_byte(each, cycles) : Json()},
                    {"key_setup_seconds", setups[&kernel]}});
  }
  return rows;
}

std::optional<report::Table> costs_table(const Json& summary) {
  const std::vector<JsonField> rows = JsonField(summary, "results.json").items("costs");
  if (rows.empty()) {
    return std::nullopt;
  }
  report::Table table{.title = "On one thread of the coordinator, as a raw message.",
                      .header = {"scheme", "kernel", "size", "cycles/byte", "key set-up (ns)"},
                      .name = "costs"};
  bool has_cycles = false;
  for (const JsonField& row : rows) {
    const Configuration of{row.at("cipher").text(), row.at("mode").text(),
                           row.at("block_keys").text()};
    const std::uint64_t chains = row.at("processes").count(1, max_processes);
    const JsonField cycles = row.at("cycles_per_byte");
    has_cycles |= !cycles.json().is_null();
    table.rows.push_back(
        {joined_by(", ",
                   {scheme_name(of),
                    chains > 1 && has_processes(of.mode) ? fmt::format("{} chains", chains) : "",
                    row.at("direction").text()}),
         row.at("kernel").text(), size_name(row.at("bytes").count(0, UINT32_MAX)),
         cycles.json().is_null() ? "-" : report::number(cycles.number()),
         fmt::format("{:.0f}", 1e9 * row.at("key_setup_seconds").number())});
  }
  if (!has_cycles) {
    table.title += " Its CPU's cycles could not be counted.";
  }
  return table;
}

}  // namespace counterchain
