#include "common/wire/messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "common/cipher/failed_kernels.hpp"
#include "common/task/receipt.hpp"
#include "common/version/version.hpp"
#include "common/wire/pack_message.hpp"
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
  // Parsing multiplies the size of a crafted message, so bound it first.
  constexpr std::size_t max_header_size = 64 * kibibyte;
  return frames.header.size() <= max_header_size &&
         message.ParseFromArray(frames.header.view().data(),
                                static_cast<int>(frames.header.size()));
}

std::string string_of(ByteView bytes) { return std::string(text_of(bytes)); }

void wipe_string(std::string* text) { wipe(text->data(), text->size()); }

// Protobuf's own copies of what is secret.
void wipe_secrets(proto::Request& request) {
  if (!request.has_task()) {
    return;
  }
  proto::Task& task = *request.mutable_task();
  wipe_string(task.mutable_key());
  wipe_string(task.mutable_receipt_key());
  if (task.has_paging()) {
    wipe_string(task.mutable_paging()->mutable_next_key());
  }
  for (proto::Task::Piece& piece : *task.mutable_pieces()) {
    wipe_string(piece.mutable_state());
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

void require(bool sound, std::string_view field) {
  if (!sound) {
    throw Error(Failure::workers, fmt::format("the task has a bad {}", field));
  }
}

Task task_from(const proto::Task& in, const Buffer& data) {
  require(
      in.operation() >= proto::Task::ENCRYPT_SPANS && in.operation() <= proto::Task::COMPARE_PACK,
      "operation");
  Task task{.operation = static_cast<Operation>(in.operation()),
            .scheme = Scheme({in.cipher(), in.mode(), in.block_keys(), in.processes()}),
            .kernel = in.kernel(),
            .key = Secret(bytes_of(in.key())),
            .data = data,
            .inherited = in.inherited(),
            .wants_digest = in.wants_digest(),
            .receipt_key = Secret(bytes_of(in.receipt_key())),
            .one_at_a_time = in.one_at_a_time(),
            .least_seconds = in.least_seconds()};
  require(task.least_seconds >= 0, "least time");
  require(task.receipt_key.empty() || task.receipt_key.size() == receipt_key_size, "receipt key");
  require(!task.inherited || (!in.has_shared() && task.operation < Operation::seal_pack),
          "use of inherited files");
  if (task.operation >= Operation::seal_pack) {
    task.pack = decode_pack(data.bytes(), task.operation == Operation::seal_pack);
    task.data = {};
    require(task.pack && in.pieces_size() == 1, "pack");
  }
  require(in.pieces_size() >= 1 &&
              std::cmp_less_equal(in.pieces_size(), task.is_segment() ? 1 : max_processes),
          "number of pieces");
  for (const proto::Task::Piece& piece : in.pieces()) {
    require(piece.size() <= max_task_size, "size");
    require(std::max(piece.read_offset(), piece.write_offset()) >> 62 == 0, "offset");
    task.pieces.push_back(
        {piece.size(), Secret(bytes_of(piece.state())), piece.read_offset(), piece.write_offset()});
  }
  if (in.has_shared()) {
    const proto::Task::SharedFiles& files = in.shared();
    require(task.is_segment(), "operation for shared files");
    task.shared = {files.input(), files.output(), files.input_size(),
                   files.input_modified_nanoseconds(), copy_of(bytes_of(files.input_sample()))};
  }
  if (in.has_paging()) {
    const proto::Task::Paging& paging = in.paging();
    require(task.shared && task.operation != Operation::verify_segment, "operation for pages");
    require(paging.next_size() == 0 ||
                (task.operation == Operation::seal_segment &&
                 paging.next_size() >= Paging::page_size && paging.next_size() <= max_task_size),
            "next segment");
    task.paging = {paging.start_is_taken(), Secret(bytes_of(paging.next_key())),
                   paging.next_size()};
  }
  require(task.size() <= max_task_size, "size");
  require(task.pack || data.size() == (task.shared || task.inherited ? 0 : task.size()),
          "data frame");
  return task;
}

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
                  .version = printable(in.version()),
                  .build = printable(in.build()),
                  .threads = std::clamp(in.threads(), 1U, max_threads),
                  .modes = printable_names(in.modes()),
                  .block_keys = printable_names(in.block_keys()),
                  .failed_kernels = printable_names(in.failed_kernels()),
                  .shares_directory = in.shares_directory(),
                  .machine = {.cpu = printable(in.cpu()),
                              .cores = in.cores(),
                              .boot_id = in.boot_id(),
                              .speed = in.speed() > 0 && in.speed() < 1 ? in.speed() : 1,
                              .emulates = in.emulates(),
                              .keeps_to_pages = in.keeps_to_pages(),
                              .takes_packs = in.takes_packs(),
                              .keys_receipts = in.keys_receipts(),
                              .has_variants = in.has_variants()},
                  .clock_seconds = std::isfinite(in.clock_seconds()) ? in.clock_seconds() : 0};
  for (const proto::Welcome::Cipher& cipher : in.ciphers()) {
    welcome.ciphers.push_back({printable(cipher.name()), printable_names(cipher.kernels())});
  }
  return welcome;
}

Reply reply_from(const proto::Reply& in, const Buffer& data) {
  if (in.has_refusal()) {
    const auto failure = static_cast<Failure>(in.refusal().failure());
    // Only the coordinator may find data damaged or a key wrong.
    const bool credible = failure == Failure::usage || failure == Failure::io;
    return {ticket_from(in.ticket()),
            Error(credible ? failure : Failure::workers, printable(in.refusal().cause()),
                  printable(in.refusal().hint()))};
  }
  Result result{.forged = in.result().forged(),
                .size = in.result().size(),
                .data = data,
                .digest = copy_of(bytes_of(in.result().digest())),
                .compute_seconds = in.result().compute_seconds(),
                .setup_seconds = in.result().setup_seconds(),
                .spill_digest = copy_of(bytes_of(in.result().spill_digest())),
                .unfinished = in.result().unfinished(),
                .waits_for_storage = in.result().waits_for_storage()};
  if (!in.result().fault().empty()) {
    result.faults = {{.cause = printable(in.result().fault())}};
  }
  for (const std::string& state : in.result().states()) {
    result.states.emplace_back(bytes_of(state));
  }
  const Stay stay{in.stay().arrived(), in.stay().started(), in.stay().finished()};
  const bool timed = in.has_stay() && std::isfinite(stay.arrived + stay.started + stay.finished);
  return {ticket_from(in.ticket()), result, timed ? std::optional(stay) : std::nullopt};
}

}  // namespace

Frames encode(const Hello& /*hello*/) {
  proto::Request request;
  request.set_protocol(protocol_version);
  request.mutable_hello();
  return frames_of(request);
}

Frames encode(const Ticket& ticket, const Task& task) {
  Wiped<proto::Request> wiped;
  proto::Request& request = wiped.message;
  request.set_protocol(protocol_version);
  proto::Task& out = *request.mutable_task();
  put(ticket, out.mutable_ticket());
  const SchemeNames names = task.scheme.names();
  out.set_operation(static_cast<proto::Task::Operation>(task.operation));
  out.set_cipher(names.cipher);
  out.set_mode(names.mode);
  out.set_block_keys(names.block_keys);
  out.set_processes(names.processes);
  out.set_kernel(task.kernel);
  out.mutable_key()->assign(text_of(task.key.view()));
  out.set_inherited(task.inherited);
  out.set_wants_digest(task.wants_digest);
  out.mutable_receipt_key()->assign(text_of(task.receipt_key.view()));
  out.set_one_at_a_time(task.one_at_a_time);
  out.set_least_seconds(task.least_seconds);
  for (const Piece& piece : task.pieces) {
    proto::Task::Piece& added = *out.add_pieces();
    added.set_size(piece.size);
    added.mutable_state()->assign(text_of(piece.state.view()));
    added.set_read_offset(piece.read_offset);
    added.set_write_offset(piece.write_offset);
  }
  if (task.shared) {
    proto::Task::SharedFiles& files = *out.mutable_shared();
    files.set_input(task.shared->input);
    files.set_output(task.shared->output);
    files.set_input_size(task.shared->input_size);
    files.set_input_modified_nanoseconds(task.shared->input_modified_nanoseconds);
    files.set_input_sample(string_of(task.shared->input_sample));
  }
  if (task.paging) {
    proto::Task::Paging& paging = *out.mutable_paging();
    paging.set_start_is_taken(task.paging->start_is_taken);
    paging.mutable_next_key()->assign(text_of(task.paging->next_key.view()));
    paging.set_next_size(task.paging->next_size);
  }
  return frames_of(request, task.pack ? encode_pack(*task.pack) : task.data);
}

Frames encode(const Welcome& welcome) {
  proto::Response response;
  response.set_protocol(welcome.protocol);
  proto::Welcome& out = *response.mutable_welcome();
  out.set_version(welcome.version);
  out.set_build(welcome.build);
  out.set_threads(welcome.threads);
  out.set_shares_directory(welcome.shares_directory);
  out.set_cpu(welcome.machine.cpu);
  out.set_cores(welcome.machine.cores);
  out.set_boot_id(welcome.machine.boot_id);
  out.set_speed(welcome.machine.speed);
  out.set_emulates(welcome.machine.emulates);
  out.set_keeps_to_pages(welcome.machine.keeps_to_pages);
  out.set_takes_packs(welcome.machine.takes_packs);
  out.set_keys_receipts(welcome.machine.keys_receipts);
  out.set_has_variants(welcome.machine.has_variants);
  out.set_clock_seconds(welcome.clock_seconds);
  out.mutable_modes()->Assign(welcome.modes.begin(), welcome.modes.end());
  out.mutable_block_keys()->Assign(welcome.block_keys.begin(), welcome.block_keys.end());
  out.mutable_failed_kernels()->Assign(welcome.failed_kernels.begin(),
                                       welcome.failed_kernels.end());
  for (const CipherKernels& cipher : welcome.ciphers) {
    proto::Welcome::Cipher& added = *out.add_ciphers();
    added.set_name(cipher.name);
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
    proto::Reply::Refusal& out = *response.mutable_reply()->mutable_refusal();
    out.set_failure(static_cast<std::uint32_t>(error->failure()));
    out.set_cause(error->what());
    out.set_hint(error->hint());
    return frames_of(response);
  }
  const auto& result = std::get<Result>(reply.outcome);
  proto::Reply::Result& out = *response.mutable_reply()->mutable_result();
  out.set_forged(result.forged);
  out.set_size(result.size);
  out.set_digest(string_of(result.digest));
  out.set_compute_seconds(result.compute_seconds);
  out.set_setup_seconds(result.setup_seconds);
  out.set_spill_digest(string_of(result.spill_digest));
  out.set_fault(result.faults.empty() ? "" : printable(result.faults[0].cause));
  out.set_unfinished(result.unfinished);
  out.set_waits_for_storage(result.waits_for_storage);
  if (reply.stay) {
    proto::Reply::Stay& stay = *response.mutable_reply()->mutable_stay();
    stay.set_arrived(reply.stay->arrived);
    stay.set_started(reply.stay->started);
    stay.set_finished(reply.stay->finished);
  }
  for (const Secret& state : result.states) {
    out.add_states()->assign(text_of(state.view()));
  }
  return frames_of(response, result.data);
}

std::variant<Hello, TaskRequest, Reply> decode_request(const Frames& frames) {
  Wiped<proto::Request> wiped;
  proto::Request& request = wiped.message;
  if (!parse(frames, request)) {
    return Reply{{}, Error(Failure::workers, "the request is malformed")};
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
    if (response.reply().outcome_case() != proto::Reply::OUTCOME_NOT_SET) {
      return reply_from(response.reply(), frames.data);
    }
  }
  throw Error(Failure::workers, "it sent a malformed reply");
}

Welcome describe_this_node(unsigned threads, bool shares_directory) {
  Welcome welcome{.version = std::string(version()),
                  .build = std::string(build_hash()),
                  .threads = threads,
                  .shares_directory = shares_directory,
                  .machine = {cpu_model(), available_cores(), boot_id()}};
  for (const Cipher& cipher : ciphers()) {
    CipherKernels& listed =
        welcome.ciphers.emplace_back(CipherKernels{std::string(cipher.name), {}});
    for (const Kernel& kernel : cipher.kernels) {
      if (is_sound(cipher, kernel)) {
        listed.kernels.emplace_back(kernel.name);
      }
    }
  }
  welcome.failed_kernels = failed_kernels();
  for (const Mode& mode : modes()) {
    welcome.modes.emplace_back(mode.name);
  }
  for (const Generator& generator : generators()) {
    welcome.block_keys.emplace_back(generator.name);
  }
  return welcome;
}

}  // namespace counterchain
