#include "common/wire/messages.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "common/base/version.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/wire/errand_message.hpp"
#include "common/wire/task_message.hpp"
#include "proto/wire.pb.h"

namespace counterchain {
namespace {

template <typename Message>
Frames frames_of(Message& message, const Buffer& data = {}) {
  Secret header(message.ByteSizeLong());
  std::ignore = message.SerializeWithCachedSizesToArray(header.writable().data());
  return {header, data};
}

template <typename Message>
bool parse(const Frames& frames, Message& message) {
  return parse_frame(frames.header.view(), 64 * kibibyte, message);
}

void wipe_string(std::string* text) { wipe(text->data(), text->size()); }

// Protobuf's own copies of what is secret.
void wipe_secrets(proto::Request& request) {
  if (!request.has_task()) {
    return;
  }
  proto::Task& task = *request.mutable_task();
  wipe_string(task.mutable_key());
  wipe_string(task.mutable_receipt_key());
  wipe_string(task.mutable_print_keys());
  for (std::string& key : *task.mutable_source_keys()) {
    wipe_string(&key);
  }
  if (task.segment().has_shared()) {
    wipe_string(task.mutable_segment()->mutable_shared()->mutable_next_key());
  }
  for (int i = 0; i < task.spans().states_size(); ++i) {
    wipe_string(task.mutable_spans()->mutable_states(i));
  }
}

void wipe_secrets(proto::Response& response) {
  if (response.reply().has_result()) {
    for (std::string& state : *response.mutable_reply()->mutable_result()->mutable_states()) {
      wipe_string(&state);
    }
  }
}

template <typename Message>
struct Wiped {
  Wiped() = default;
  Wiped(const Wiped&) = delete;
  Wiped& operator=(const Wiped&) = delete;
  ~Wiped() { wipe_secrets(message); }

  Message message;
};

void put(const Ticket& ticket, proto::Ticket* out) {
  out->set_job(ticket.job);
  out->set_task(ticket.task);
  out->set_attempt(ticket.attempt);
}

Ticket ticket_from(const proto::Ticket& in) { return {in.job(), in.task(), in.attempt()}; }

std::vector<std::string> printable_names(
    const google::protobuf::RepeatedPtrField<std::string>& names) {
  std::vector<std::string> safe;
  for (const std::string& name : names) {
    safe.push_back(printable(name));
  }
  return safe;
}

Welcome welcome_from(const proto::Response& response) {
  const proto::Welcome& in = response.welcome();
  Welcome welcome{.protocol = response.protocol(),
                  .build = printable(in.build()),
                  .threads = std::clamp(in.threads(), 1U, max_threads),
                  .machine = {.version = printable(in.version()),
                              .cpu = printable(in.cpu()),
                              .cores = in.cores(),
                              .boot_id = in.boot_id(),
                              .speed = in.speed() > 0 && in.speed() < 1 ? in.speed() : 1,
                              .shares_directory = in.shares_directory(),
                              .modes = printable_names(in.modes()),
                              .block_keys = printable_names(in.block_keys()),
                              .failed_kernels = printable_names(in.failed_kernels())},
                  .clock_seconds = std::isfinite(in.clock_seconds()) ? in.clock_seconds() : 0};
  for (const proto::Welcome::Cipher& cipher : in.ciphers()) {
    welcome.machine.ciphers.push_back({printable(cipher.name()), printable_names(cipher.kernels()),
                                       printable(cipher.plugin_version())});
  }
  return welcome;
}

void put(const Error& error, proto::Reply::Refusal* out) {
  out->set_failure(static_cast<std::uint32_t>(error.failure()));
  out->set_cause(printable(error.what()));
  out->set_hint(error.hint());
  out->set_code(static_cast<std::uint32_t>(error.code()));
}

Error error_from(const proto::Reply::Refusal& in) {
  const auto failure = static_cast<Failure>(in.failure());
  // Only the coordinator may find data damaged or a key wrong.
  const bool credible = failure == Failure::usage || failure == Failure::io;
  return {credible ? failure : Failure::workers, printable(in.cause()), printable(in.hint()),
          static_cast<ErrorCode>(in.code())};
}

std::optional<Reply> reply_from(const proto::Reply& reply, const Buffer& data) {
  const Ticket ticket = ticket_from(reply.ticket());
  if (reply.has_refusal()) {
    return Reply{ticket, error_from(reply.refusal())};
  }
  if (reply.outcome_case() == proto::Reply::kInterim) {
    return Reply{ticket, static_cast<Interim>(reply.interim())};
  }
  const proto::Reply::Result& in = reply.result();
  if (!reply.has_result() || !std::isfinite(in.arrived() + in.started() + in.finished())) {
    return std::nullopt;
  }
  Result result{.forged = in.forged(),
                .size = in.size(),
                .data = data,
                .receipt = copy_of(bytes_of(in.receipt())),
                .compute_seconds = in.compute_seconds(),
                .setup_seconds = in.setup_seconds(),
                .stored_size = in.stored_size()};
  if (in.has_sightings() && !take_sightings(std::exchange(result.data, {}).bytes(), result)) {
    return std::nullopt;
  }
  if (in.has_fault()) {
    const Error fault = error_from(in.fault());
    result.faults = {{.cause = fault.what(), .code = fault.code()}};
  }
  for (const std::string& state : in.states()) {
    result.states.emplace_back(bytes_of(state));
  }
  return Reply{ticket, result, {in.arrived(), in.started(), in.finished()}};
}

}  // namespace

Frames encode(const Hello& /*hello*/) {
  proto::Request request;
  request.set_protocol(protocol_version);
  request.mutable_hello();
  return frames_of(request);
}

Frames encode(const JobEnd& /*end*/) {
  proto::Request request;
  request.set_protocol(protocol_version);
  request.mutable_job_end();
  return frames_of(request);
}

Frames encode(const Ticket& ticket, const Task& task) {
  Wiped<proto::Request> wiped;
  proto::Request& request = wiped.message;
  request.set_protocol(protocol_version);
  put(ticket, request.mutable_task()->mutable_ticket());
  return frames_of(request, put_task(task, *request.mutable_task()));
}

Frames encode(const Welcome& welcome) {
  proto::Response response;
  response.set_protocol(welcome.protocol);
  proto::Welcome& out = *response.mutable_welcome();
  const Machine& machine = welcome.machine;
  out.set_version(machine.version);
  out.set_build(welcome.build);
  out.set_threads(welcome.threads);
  out.set_shares_directory(machine.shares_directory);
  out.set_cpu(machine.cpu);
  out.set_cores(machine.cores);
  out.set_boot_id(machine.boot_id);
  out.set_speed(machine.speed);
  out.set_clock_seconds(welcome.clock_seconds);
  out.mutable_modes()->Assign(machine.modes.begin(), machine.modes.end());
  out.mutable_block_keys()->Assign(machine.block_keys.begin(), machine.block_keys.end());
  out.mutable_failed_kernels()->Assign(machine.failed_kernels.begin(),
                                       machine.failed_kernels.end());
  for (const CipherKernels& cipher : machine.ciphers) {
    proto::Welcome::Cipher& added = *out.add_ciphers();
    added.set_name(cipher.name);
    added.set_plugin_version(cipher.plugin_version);
    added.mutable_kernels()->Assign(cipher.kernels.begin(), cipher.kernels.end());
  }
  return frames_of(response);
}

Frames encode(const Reply& reply) {
  Wiped<proto::Response> wiped;
  proto::Response& response = wiped.message;
  response.set_protocol(protocol_version);
  put(reply.ticket, response.mutable_reply()->mutable_ticket());
  if (const auto* error = std::get_if<Error>(&reply.outcome)) {
    put(*error, response.mutable_reply()->mutable_refusal());
    return frames_of(response);
  }
  if (const auto* interim = std::get_if<Interim>(&reply.outcome)) {
    response.mutable_reply()->set_interim(static_cast<proto::Reply::Interim>(*interim));
    return frames_of(response);
  }
  const auto& result = std::get<Result>(reply.outcome);
  proto::Reply::Result& out = *response.mutable_reply()->mutable_result();
  out.set_forged(result.forged);
  out.set_size(result.size);
  out.mutable_receipt()->assign(text_of(result.receipt));
  out.set_compute_seconds(result.compute_seconds);
  out.set_setup_seconds(result.setup_seconds);
  out.set_arrived(reply.stay.arrived);
  out.set_started(reply.stay.started);
  out.set_finished(reply.stay.finished);
  if (!result.faults.empty()) {
    put({Failure::io, result.faults[0].cause, {}, result.faults[0].code}, out.mutable_fault());
  }
  for (const Secret& state : result.states) {
    out.add_states()->assign(text_of(state.view()));
  }
  out.set_has_sightings(has_sightings(result));
  out.set_stored_size(result.stored_size);
  return frames_of(response, has_sightings(result) ? frame_of_sightings(result) : result.data);
}

std::variant<Hello, TaskRequest, JobEnd, Reply> decode_request(const Frames& frames) {
  Wiped<proto::Request> wiped;
  proto::Request& request = wiped.message;
  if (!parse(frames, request)) {
    return Reply{{}, Error(Failure::workers, "the request is malformed")};
  }
  if (request.protocol() == protocol_version && request.has_job_end()) {
    return JobEnd{};
  }
  if (request.protocol() != protocol_version || !request.has_task()) {
    return Hello{};
  }
  const Ticket ticket = ticket_from(request.task().ticket());
  try {
    return TaskRequest{ticket, task_from(request.task(), frames.data)};
  } catch (const Error& error) {
    return Reply{ticket, error};
  }
}

std::variant<Welcome, Reply> decode_response(const Frames& frames) {
  Wiped<proto::Response> wiped;
  proto::Response& response = wiped.message;
  if (parse(frames, response)) {
    if (response.has_welcome()) {
      return welcome_from(response);
    }
    if (std::optional<Reply> reply = reply_from(response.reply(), frames.data)) {
      return std::move(*reply);
    }
  }
  throw Error(Failure::workers, "it sent a malformed reply");
}

Welcome describe_this_node(unsigned threads, bool shares_directory) {
  Machine machine{.version = std::string(version()),
                  .cpu = cpu_model(),
                  .cores = available_cores(),
                  .boot_id = boot_id(),
                  .shares_directory = shares_directory};
  for (const Cipher& cipher : ciphers()) {
    CipherKernels& listed = machine.ciphers.emplace_back(
        CipherKernels{std::string(cipher.name), {}, std::string(cipher.plugin_version)});
    for (const Kernel& kernel : cipher.kernels) {
      if (is_sound(cipher, kernel)) {
        listed.kernels.emplace_back(kernel.name);
      }
    }
  }
  machine.failed_kernels = failed_kernels();
  for (const Mode& mode : modes()) {
    machine.modes.emplace_back(mode.name);
  }
  for (const Generator& generator : generators()) {
    machine.block_keys.emplace_back(generator.name);
  }
  return {.build = std::string(build_hash()), .threads = threads, .machine = machine};
}

}  // namespace counterchain
