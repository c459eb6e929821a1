#include <gtest/gtest.h>

#include <random>

#include "common/crypto/mode/message.hpp"
#include "common/format/segment/segment.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/job/jobs.hpp"
#include "tests/support/data.hpp"
#include "tests/unit/job/plumbing.hpp"
#include "tests/unit/schedule/faulty_pool.hpp"

namespace counterchain::test {
namespace {

using Fault = FaultyPool::Fault;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr std::uint64_t schedules = 500;
#else
constexpr std::uint64_t schedules = 10'000;
#endif

// Directories of a few files each, in memory, since an archive's syncs would take most of the time.
struct Sources {
  static constexpr unsigned count = 3;

  Sources() {
    for (unsigned number = 0; number < 3 * count; ++number) {
      const std::string name = "file" + std::to_string(number);
      std::filesystem::create_directory(path_of(number % count));
      files[name] = seeded_bytes(1 + 300 * number, number);
      // Every other one becomes a frame.
      files[name].resize(files[name].size() * (1 + number % 2));
      write_file(path_of(number % count) / name, files[name]);
    }
  }

  std::filesystem::path path_of(unsigned number) const { return scratch / std::to_string(number); }

  ScratchDirectory scratch{"/dev/shm"};
  std::map<std::string, Bytes> files;
};

// A real job on nodes that fail as its seed says. One of them only ever stumbles.
class Schedule {
 public:
  explicit Schedule(std::uint64_t seed)
      : random_(seed),
        pool_(1 + below(seed % 10 == 0 ? 40 : 8)),
        plaintext_(seeded_bytes(below(2500), seed)) {
    const std::size_t survivor = below(pool_.nodes().size());
    const bool mostly_hung = below(4) == 0;
    for (std::size_t node = 0; node < pool_.nodes().size(); ++node) {
      pool_.set_seconds_per_task(node, 0.01 * static_cast<double>(1 + below(30)));
      pool_.set_threads(node, below(4) == 0 ? 3 : 1);
      if (below(5) == 0) {
        pool_.give_other_build(node, node != survivor && below(2) == 0);
      }
      for (std::uint64_t count = below(5); count > 0; --count) {
        const double time = 0.001 * static_cast<double>(below(3000));
        const auto any = static_cast<Fault>(below(FaultyPool::survivable));
        pool_.plan(time, node, node == survivor ? Fault::garbles : any);
      }
      if (mostly_hung && node != survivor) {
        pool_.plan(0.001 * static_cast<double>(below(500)), node, Fault::hangs);
      }
    }
    settings_.schedule = {.recheck = below(4) == 0,
                          .max_bytes_in_flight = below(7) == 0 ? 200 : mebibyte};
    settings_.task_size = below(8) == 0 ? 0 : 64 + below(300);
  }

  // Returns the number of retries.
  std::uint64_t run(const Sources& sources) {
    constexpr std::array modes{"cc", "cc", "cbc", "ctr", "ecb", "ofb", "cfb", "gcm", "ocb", "ccm"};
    const Scheme scheme(
        {.mode = modes.at(below(modes.size())), .processes = static_cast<unsigned>(1 + below(16))});
    if (below(10) == 0) {
      return run_pack_jobs(scheme, sources);
    }
    return below(2) == 0 ? run_raw_job(scheme) : run_sealed_job(scheme);
  }

  bool broke_a_streamed_chain() const {
    return !settings_.schedule.recheck && pool_.resent_after_going_ahead() != 0;
  }

 private:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  JobContext on_faulty_nodes(const Plumbing& plumbing) {
    return {plumbing.context.input, plumbing.context.output, pool_, settings_};
  }

  std::uint64_t run_raw_job(const Scheme& scheme) {
    const RawMessage raw{scheme, Secret(seeded_bytes(32, 1)),
                         seeded_bytes(scheme.sizes().sealed_iv, 2)};
    const Bytes message = encrypt_message({scheme, raw.key.view(), raw.iv}, plaintext_);
    const bool encrypts = below(2) == 0;
    const Plumbing plumbing(encrypts ? plaintext_ : message, below(4));
    const JobStats stats =
        run_raw(raw, encrypts ? Direction::encrypt : Direction::decrypt, on_faulty_nodes(plumbing));
    EXPECT_EQ(plumbing.written(), encrypts ? message : plaintext_);
    return stats.retries;
  }

  std::uint64_t run_sealed_job(const Scheme& scheme) {
    constexpr std::size_t segment_size = 64;
    static const Credentials credentials{.keys = {UserKey(Secret(seeded_bytes(32, 7)))}};
    const Container container = create_container(scheme, segment_size, credentials);
    Bytes file = container.header_bytes;
    const std::size_t count =
        std::max<std::size_t>(1, divide_rounding_up(plaintext_.size(), segment_size));
    for (std::size_t index = 0; index < count; ++index) {
      const ByteView rest = ByteView(plaintext_).subspan(index * segment_size);
      const ByteView part = rest.first(std::min(segment_size, rest.size()));
      Bytes sealed(sealed_segment_size(scheme, part.size()));
      seal_segment(scheme, auto_kernel,
                   container.keys.for_segment(scheme, index, index + 1 == count).view(), part,
                   sealed);
      append(file, sealed);
    }

    const std::uint64_t kind = below(count > 1 ? 3 : 2);
    const Plumbing plumbing(kind == 0 ? plaintext_ : file, below(4));
    if (kind == 0) {
      const JobStats stats = seal(container, on_faulty_nodes(plumbing));
      EXPECT_EQ(plumbing.written(), file);
      return stats.retries;
    }
    DiskInput disk(file);
    Bytes expected = plaintext_;
    if (kind == 2) {
      const std::size_t lost = below(count - 1);
      const std::size_t stride = sealed_segment_size(scheme, segment_size);
      disk.bad_byte = container.header_bytes.size() + lost * stride + below(stride);
      std::ranges::fill(MutableBytes(expected).subspan(lost * segment_size, segment_size), 0);
    }
    Input& input = kind == 2 ? disk : plumbing.context.input;
    read_header(input);
    const OpenReport report = open_sealed(
        container, {input, plumbing.context.output, pool_, settings_}, {.salvage = kind == 2});
    EXPECT_EQ(plumbing.written(), expected);
    EXPECT_EQ(report.damage.size(), kind - 1);
    return report.stats.retries;
  }

  // Each run adds a pack, and a prune may copy what is live of them into one. The nodes get packs
  // whole or as a stream of segments.
  std::uint64_t run_pack_jobs(const Scheme& scheme, const Sources& sources) {
    const ScratchDirectory scratch(sources.scratch.path());
    const Access access{{.keys = {UserKey(Secret(seeded_bytes(32, 7)))}}};
    const ArchiveContext context{.shared = below(3) == 0 ? "" : sources.scratch.path(),
                                 .workers_are_own = true,
                                 .start = [&](const std::string&, std::uint64_t,
                                              std::uint64_t) { return Nodes{pool_, settings_}; },
                                 .count_files = [](std::uint64_t) {},
                                 .nodes = [&] { return Nodes{pool_, settings_}; }};
    const std::filesystem::path box = scratch / "box";
    const Sealing sealing{scheme.names(), 512, true};
    std::vector<ArchiveOutcome> outcomes;
    outcomes.reserve(Sources::count + 4);
    const auto add = [&](unsigned source, const Archiving& archiving) {
      outcomes.push_back(write_archive(sources.path_of(source), box, archiving, access, context));
    };
    for (unsigned number = 0; number < Sources::count; ++number) {
      add(number, {.sealing = sealing, .update = true});
    }
    // No attempt that came second leaves a pack or a file.
    EXPECT_EQ(names_in(box / packs_name).size(), Sources::count);
    if (below(4) == 0) {
      // Of the last pack, only the middle file stays in use.
      add(2, {.sealing = sealing, .update = true, .force = true, .exclude = {"file5"}});
      outcomes.push_back(prune_archive(box, {.keep_last = 1}, access, context));
      EXPECT_EQ(names_in(box / packs_name).size(), 1);
    }
    outcomes.push_back(verify_archive(box, std::nullopt, access, context));
    outcomes.push_back(extract_archive(box, scratch / "out", {}, access, {}, context));

    EXPECT_EQ(names_in(scratch.path() / "out").size(), sources.files.size());
    for (const auto& [name, content] : sources.files) {
      EXPECT_EQ(read_file(scratch.path() / "out" / name), content) << name;
    }
    std::uint64_t retries = 0;
    for (const ArchiveOutcome& outcome : outcomes) {
      EXPECT_TRUE(outcome.damage.empty() && outcome.failures.empty());
      retries += outcome.stats.retries;
    }
    return retries;
  }

  std::mt19937_64 random_;
  FaultyPool pool_;
  Bytes plaintext_;
  JobSettings settings_;
};

TEST(FaultSchedules, EveryJobEndsWithTheRightBytesWhileOneNodeIsHealthy) {
  const Sources sources;
  std::uint64_t retries = 0;
  std::uint64_t broken_chains = 0;
  for (std::uint64_t seed = 0; seed < schedules && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Schedule schedule(seed);
    EXPECT_NO_THROW(retries += schedule.run(sources));
    broken_chains += schedule.broke_a_streamed_chain() ? 1 : 0;
  }
  EXPECT_GT(retries, schedules);
  EXPECT_GT(broken_chains, schedules / 50);
}

}  // namespace
}  // namespace counterchain::test
