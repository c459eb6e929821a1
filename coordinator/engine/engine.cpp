#include "coordinator/engine/engine.hpp"

#include <fmt/format.h>

#include "coordinator/archive/layout.hpp"
#include "coordinator/engine/archives.hpp"
#include "coordinator/engine/key_change.hpp"
#include "coordinator/engine/placement.hpp"
#include "coordinator/engine/run.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/job/plaintext.hpp"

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

Report raw_job(Run& run, const Source& source, const Sink& sink, const Raw& raw,
               Direction direction) {
  const RawMessage message = message_from(raw, direction);
  const bool decrypts = direction == Direction::decrypt;
  Input& input = run.open(source);
  run.open(sink, {.is_plaintext = decrypts});
  if (decrypts && input.starts_with("Salted__")) {
    throw Error(
        Failure::usage,
        input.name() + " starts with the Salted__ header of `openssl enc`, which is no ciphertext",
        "drop its 16 bytes with `tail -c +17`");
  }
  JobContext context = run.start(message.scheme, input, input.size());
  context.settings.task_size = raw.task_size.value_or(0);
  const JobStats stats = run_raw(message, direction, context);
  if (const std::string caveat(message.scheme.mode().caveat); decrypts && !caveat.empty()) {
    run.caller().tell(Notice::warning, caveat);
  }
  return run.finish(stats);
}

Report rekey_job(Run& run, const Source& source, const Sink& sink, const Keys& from, const Keys& to,
                 bool in_place) {
  const Credentials old_keys = run.keys().credentials(from, KeyUse::opening);
  const Credentials new_keys = run.keys().credentials(to, KeyUse::resealing);
  Input& input = run.open(source);
  if (in_place && !S_ISREG(input.file()->status().st_mode)) {
    throw Error(Failure::usage, input.name() + " is not a regular file, so it cannot be replaced",
                {"use {}", Setting{"o", "FILE"}});
  }
  if (in_place && !to.force && input.file()->fresh_status().st_nlink > 1) {
    throw Error(Failure::usage,
                input.name() + " has other hard links, which the old keys would still open",
                {"remove them, or use {} to rekey this name alone", Setting{"force"}});
  }
  run.open(sink, {.follows_input = true, .replaces_input = in_place});
  const Container old = unlock_input(input, from, old_keys, run.caller());
  MemoryInput old_header(old.header_bytes);
  const KeyChange change(read_header(old_header).header.slots, old_keys, new_keys);
  if (in_place && !to.force) {
    change.refuse_lockout(input.name());
  }
  const std::unique_ptr<Input> plaintext = plaintext_of(input, old, run.caller());
  const std::optional<std::uint64_t> size = plaintext->size();
  const Container fresh = create_container(old.scheme, old.segment_size, new_keys, run.caller());
  Report report = run.finish(seal(fresh, run.start(old.scheme, *plaintext, size)));
  change.tell(run.caller());
  return report;
}

}  // namespace

Scheme scheme_for(const Sealing& sealing) {
  const Scheme scheme(sealing.scheme);
  if (!scheme.weaknesses().empty() && !sealing.allow_weak) {
    throw Error(
        Failure::usage,
        fmt::format("{} is weak ({})", scheme.description(), fmt::join(scheme.weaknesses(), "; ")),
        {"use the default scheme for real data, or {} for an experiment", Setting{"allow-weak"}});
  }
  return scheme;
}

Engine::Engine(EngineSettings settings) : Engine(std::move(settings), {}) {}

Engine::Engine(EngineSettings settings, FrontEnd front_end)
    : state_(new State{std::move(settings), std::move(front_end)}) {
  check_settings(state_->settings);
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

Report Engine::seal(const Source& source, const Sink& sink, const Keys& keys,
                    const Sealing& sealing, const Control& control) {
  Run run(*state_, control);
  const Scheme scheme = scheme_for(sealing);
  const Credentials credentials = run.keys().credentials(keys, KeyUse::sealing);
  Input& input = run.open(source);
  run.open(sink, {.may_be_shared = true});
  const Container container =
      create_container(scheme, sealing.segment_size, credentials, run.caller());
  return run.finish(counterchain::seal(container, run.start(scheme, input, input.size())));
}

Report Engine::open(const Source& source, const Sink& sink, const Keys& keys,
                    const Opening& opening, const Control& control) {
  Run run(*state_, control);
  const Credentials credentials = run.keys().credentials(keys, KeyUse::opening);
  Input& input = run.open(source);
  run.open(sink, {.is_plaintext = true, .may_be_shared = true});
  const Container container = unlock_input(input, keys, credentials, run.caller());

  const OpenSettings part{opening.offset, opening.length.value_or(UINT64_MAX), opening.salvage};
  std::optional<std::uint64_t> total = input.size();
  if (total) {
    total = std::min(*total - std::min(*total, part.offset), part.length);
  }
  const auto [stats, segments, damage] =
      open_sealed(container, run.start(container.scheme, input, total), part);
  if (damage.empty() && opening.length > stats.bytes) {
    run.caller().tell(Notice::warning,
                      fmt::format("the plaintext ends after {} of the {} bytes asked for",
                                  stats.bytes, part.length));
  }
  return run.finish(stats, {.segments = segments, .damage = damage});
}

Report Engine::verify(const Source& source, const Keys& keys, const Control& control) {
  Run run(*state_, control);
  if (names_an_archive(FrontEnd::path_of(source))) {
    return verify_archive(run, FrontEnd::path_of(source), keys);
  }
  const Credentials credentials = run.keys().credentials(keys, KeyUse::opening);
  Input& input = run.open(source);
  const Container container = unlock_input(input, keys, credentials, run.caller());
  const JobContext context = run.start(container.scheme, input, input.size());
  auto [stats, segments, damage] = verify_sealed(container, input, context.pool, context.settings);
  stats.bytes = 0;
  for (const NodeStats& node : stats.nodes) {
    stats.bytes += node.bytes;
  }
  return run.finish(stats, {.segments = segments, .damage = damage});
}

Report Engine::rekey(const Source& source, const Sink& sink, const Keys& from, const Keys& to,
                     const Control& control) {
  Run run(*state_, control);
  if (names_an_archive(FrontEnd::path_of(source))) {
    throw Error(Failure::usage, "an archive is rekeyed in place, with no output",
                "to keep the old one, copy it first");
  }
  return rekey_job(run, source, sink, from, to, false);
}

Report Engine::rekey(const std::filesystem::path& file, const Keys& from, const Keys& to,
                     const Control& control) {
  Run run(*state_, control);
  return names_an_archive(file) ? rekey_archive(run, file, from, to)
                                : rekey_job(run, file, Sink::file(file, true), from, to, true);
}

Report Engine::encrypt_raw(const Source& source, const Sink& sink, const Raw& raw,
                           const Control& control) {
  Run run(*state_, control);
  return raw_job(run, source, sink, raw, Direction::encrypt);
}

Report Engine::decrypt_raw(const Source& source, const Sink& sink, const Raw& raw,
                           const Control& control) {
  Run run(*state_, control);
  return raw_job(run, source, sink, raw, Direction::decrypt);
}

std::vector<UserKey> Engine::load_keys(const Keys& keys, const Control& control) {
  return Run(*state_, control).keys().secret_keys(keys);
}

}  // namespace counterchain
