#include "coordinator/engine/engine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/version.hpp"
#include "common/crypto/plugin/plugins.hpp"
#include "coordinator/engine/job_scope.hpp"
#include "coordinator/engine/placement.hpp"
#include "coordinator/io/replacement.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/job/sealed_writer.hpp"

namespace counterchain {
namespace {

RawMessage message_from(const Raw& raw, Direction direction) {
  RawMessage message{Scheme(raw.scheme), raw.key, raw.iv.value_or(Bytes()), raw.padding, raw.aad};
  const Scheme& scheme = message.scheme;
  if (!scheme.mode().padded && raw.padding == Padding::zero) {
    throw Error(Failure::usage, {"{} does not apply to {}, which is not padded",
                                 Setting{"padding", "zero"}, scheme.mode().name});
  }
  if (direction == Direction::encrypt && !raw.iv && scheme.sizes().head != 0) {
    message.iv.resize(scheme.sizes().most_iv);
    fill_random(message.iv);
  }
  scheme.check_key(message.key.view());
  scheme.check_iv(direction, message.iv);
  scheme.check_associated_data(raw.aad);
  if (raw.task_size) {
    check_task_size(*raw.task_size);
  }
  return message;
}

Report raw_job(JobScope& scope, const Source& source, const Sink& sink, const Raw& raw,
               Direction direction) {
  const RawMessage message = message_from(raw, direction);
  const bool decrypts = direction == Direction::decrypt;
  Input& input = scope.open(source);
  scope.open(sink, {.is_plaintext = decrypts});
  if (decrypts && input.starts_with("Salted__")) {
    throw Error(
        Failure::usage,
        input.name() + " starts with the Salted__ header of `openssl enc`, which is no ciphertext",
        "drop its 16 bytes with `tail -c +17`");
  }
  JobContext context = scope.start(message.scheme, input, input.size());
  context.settings.task_size = raw.task_size.value_or(0);
  const JobStats stats = run_raw(message, direction, context);
  if (const std::string caveat(message.scheme.mode().caveat); decrypts && !caveat.empty()) {
    scope.caller().tell(Notice::warning, caveat);
  }
  return scope.finish(stats);
}

}  // namespace

Scheme scheme_for(const Sealing& sealing) {
  const Scheme scheme(sealing.scheme);
  scheme.check_for_sealed_files();
  if (!scheme.weaknesses().empty() && !sealing.allow_weak) {
    throw Error(
        Failure::usage,
        fmt::format("{} is weak ({})", scheme.description(), fmt::join(scheme.weaknesses(), "; ")),
        {"use the default scheme for real data, or {} for an experiment", Setting{"allow-weak"}});
  }
  return scheme;
}

Engine::Engine(EngineSettings settings) : Engine(std::move(settings), {}) {}

Engine::Engine(EngineSettings settings, Hooks hooks)
    : state_(new State{std::move(settings), std::move(hooks)}) {
  EngineSettings& own = state_->settings;
  check_settings(own);
  own.plugins = files_of(load_plugins(own.plugins, {.on_notice = own.notify,
                                                    .cleanups = state_->hooks.cleanups,
                                                    .speller = state_->hooks.speller}));
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Report Engine::seal(const Source& source, const Sink& sink, const Keys& keys,
                    const Sealing& sealing, const Control& control) {
  JobScope scope(*state_, control);
  const Scheme scheme = scheme_for(sealing);
  const Credentials credentials = scope.keys().credentials(keys, KeyUse::sealing);
  Input& input = scope.open(source);
  scope.open(sink, {.may_be_shared = true});
  const Container container =
      create_container(scheme, sealing.segment_size, credentials, scope.caller());
  return scope.finish(counterchain::seal(container, scope.start(scheme, input, input.size())));
}

Report Engine::open(const Source& source, const Sink& sink, const Keys& keys,
                    const Opening& opening, const Control& control) {
  JobScope scope(*state_, control);
  const Credentials credentials = scope.keys().credentials(keys, KeyUse::opening);
  Input& input = scope.open(source);
  scope.open(sink, {.is_plaintext = true, .may_be_shared = true});
  const Container container = unlock_input(input, keys, credentials, scope.caller());

  const OpenSettings part{opening.offset, opening.length.value_or(UINT64_MAX), opening.salvage};
  std::optional<std::uint64_t> total = input.size();
  if (total) {
    total = std::min(*total - std::min(*total, part.offset), part.length);
  }
  const auto [stats, segments, damage] =
      open_sealed(container, scope.start(container.scheme, input, total), part);
  if (damage.empty() && opening.length > stats.bytes) {
    scope.caller().tell(Notice::warning,
                        fmt::format("the plaintext ends after {} of the {} bytes asked for",
                                    stats.bytes, part.length));
  }
  return scope.finish(stats, {.segments = segments, .damage = damage});
}

Report Engine::encrypt_raw(const Source& source, const Sink& sink, const Raw& raw,
                           const Control& control) {
  JobScope scope(*state_, control);
  return raw_job(scope, source, sink, raw, Direction::encrypt);
}

Report Engine::decrypt_raw(const Source& source, const Sink& sink, const Raw& raw,
                           const Control& control) {
  JobScope scope(*state_, control);
  return raw_job(scope, source, sink, raw, Direction::decrypt);
}

std::string Engine::keygen(const std::filesystem::path& path, const NewKey& key,
                           const Control& control) {
  JobScope scope(*state_, control);
  const bool seals = key.key_passphrase_file || key.key_passphrase;
  if (seals && key.node) {
    throw Error(Failure::usage, "a node key cannot have a passphrase, since nobody could type it");
  }
  const std::string public_path = path.string() + ".pub";
  for (const std::string& each : {path.string(), public_path}) {
    if (struct stat status{}; lstat(each.c_str(), &status) == 0) {
      throw Error(Failure::usage, each + " already exists",
                  "keygen never overwrites a key; choose another name");
    }
  }
  Replacement secret_file(path, {.mode = 0600}, scope.caller());
  Replacement public_file(public_path, {}, scope.caller());

  const Secret secret = Secret::random(key_size_in_text);
  const PublicKey public_key =
      key.node ? public_key_of(secret.view()) : UserKey(secret).public_key();
  std::string fingerprint = to_hex(fingerprint_of(public_key));
  Secret text = Secret::joined(
      bytes_of(fmt::format("# Keep this secret. Fingerprint: {}\n", fingerprint)),
      key_to_text(key.node ? KeyKind::node_secret : KeyKind::secret, secret.view()).view());
  text = Secret::joined(text.view(), bytes_of("\n"));
  if (seals) {
    const Keys lock{.passphrase_file = key.key_passphrase_file,
                    .passphrase = key.key_passphrase,
                    .cost = key.cost};
    const Credentials credentials = scope.keys().credentials(lock, KeyUse::sealing);
    text = Secret(
        sealed_bytes(create_container(Scheme(), default_segment_size, credentials, scope.caller()),
                     text.view()));
  }
  secret_file.write(0, text.view());
  public_file.write(
      0, bytes_of(
             public_key_to_text(key.node ? KeyKind::node_public : KeyKind::recipient, public_key) +
             "\n"));
  // In this order, there is never a public key to seal to whose secret is missing.
  secret_file.commit();
  public_file.commit();
  return fingerprint;
}

std::vector<UserKey> Engine::load_keys(const Keys& keys, const Control& control) {
  return JobScope(*state_, control).keys().secret_keys(keys);
}

std::vector<WorkerStatus> Engine::status(const Control& control) {
  const JobScope scope(*state_, control);
  if (!is_remote(state_->settings.placement)) {
    throw Error(
        Failure::usage, "status needs workers to ask",
        {"use {}, {}, {}, or {} with {}", Setting{"ssh", "HOSTS"}, Setting{"slurm"},
         Setting{"cluster", "FILE"}, Setting{"workers", "HOST:PORT,..."}, Setting{"insecure"}});
  }
  const auto pool = dial_workers(state_->settings, Stragglers::join_later, scope.caller());
  pool->settle(state_->settings.timeout_seconds);
  std::vector<WorkerStatus> workers;
  for (const Node& node : pool->nodes()) {
    workers.push_back(node.up ? WorkerStatus{node.machine, node.name, true, "", node.build,
                                             node.threads, node.round_trip_seconds}
                              : WorkerStatus{{}, node.name, false, node.problem});
  }
  if (std::ranges::any_of(workers, [](const WorkerStatus& worker) {
        return worker.reachable && worker.build != build_hash();
      })) {
    scope.caller().tell(Notice::warning,
                        {"not every worker has this coordinator's build, {}", build_hash()});
  }
  return workers;
}

}  // namespace counterchain
