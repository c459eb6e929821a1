#include <fcntl.h>
#include <fmt/core.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>

#include "common/base/host.hpp"
#include "common/base/key_text.hpp"
#include "common/base/units.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "common/crypto/mode/gcm_one_pass.hpp"
#include "common/crypto/plugin/plugins.hpp"
#include "common/format/segment/fused.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "common/program/signals.hpp"
#include "common/task/pace.hpp"
#include "common/wire/announcement.hpp"
#include "worker/server.hpp"
#include "worker/usage.hpp"

namespace counterchain {
namespace {

ServerSettings settings_from(const Options& options) {
  if (!options.has("listen") || !options.operands().empty()) {
    throw Error(Failure::usage, "a worker takes flags only, and needs --listen HOST:PORT",
                "see counterchain-worker --help");
  }
  ServerSettings settings{
      .endpoint = options.text("listen"),
      .threads = static_cast<unsigned>(options.count("threads", 1, max_threads, default_threads())),
      .allow_list_path = options.text("allow"),
      .share = options.text("share"),
      .speed = parse_factor(options.text("speed", "1"), "--speed", least_node_speed, 1)};
  if (options.has("tether")) {
    options.refuse({"node-key", "allow", "insecure"}, "cannot be used with --tether");
    settings.node_key = Secret::random(key_size_in_text);
  } else if (options.is_on("insecure") ? options.has("node-key") || options.has("allow")
                                       : !options.has("node-key") || !options.has("allow")) {
    throw Error(Failure::usage, "a worker needs either --node-key and --allow, or --insecure",
                "make a key with `counterchain keygen --node -o FILE`; with --insecure, keys and "
                "data cross the network in the clear");
  } else if (options.has("node-key")) {
    settings.node_key = load_node_key(options.text("node-key"), program_caller());
  }
  if (!unix_socket_path(settings.endpoint)) {
    settings.endpoint = tcp_endpoint(parse_address(settings.endpoint));
  }
  if (!settings.share.empty()) {
    try {
      File::open(settings.share, O_PATH | O_DIRECTORY, Failure::usage);
    } catch (const Error& error) {
      throw Error(error.failure(), error.what(),
                  "the shared directory must be mounted on every host");
    }
  }
  return settings;
}

// Before any task, so that coordinators can be told which have failed.
void test_kernels() {
  for (const Cipher& cipher : ciphers()) {
    for (const Kernel& kernel : cipher.kernels) {
      if (is_sound(cipher, kernel)) {
        fused::is_usable(cipher, kernel);
        gcm::has_one_pass(cipher, kernel);
      }
    }
    if (const std::string fault = fault_of(cipher); !fault.empty()) {
      log::warning(fmt::format("{} failed its self-test: {}", cipher.name, fault));
    }
  }
  gcm::kernel_is_usable();
  warn_of_failed_kernels(log::notice);
}

// Call this before any thread starts, so that all of them leave these signals alone.
File watch_signals() {
  sigset_t signals{};
  sigemptyset(&signals);
  // Even under nohup, since it ends nothing, and a key that is struck off must be refused.
  sigaddset(&signals, SIGHUP);
  for (const int signal : {SIGINT, SIGTERM}) {
    if (!is_ignored(signal)) {
      sigaddset(&signals, signal);
    }
  }
  // Whoever asks a coordinator for its progress may signal its whole process group.
  std::signal(SIGUSR1, SIG_IGN);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
  if (descriptor < 0) {
    throw_system_error("cannot watch for signals");
  }
  return {descriptor, "signals"};
}

// The sd_notify protocol is one datagram, which is not worth a dependency.
void tell_systemd_we_are_ready() {
  const char* path = std::getenv("NOTIFY_SOCKET");
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path == nullptr || std::strlen(path) >= sizeof address.sun_path) {
    return;
  }
  std::memcpy(address.sun_path, path, std::strlen(path) + 1);
  address.sun_path[0] = path[0] == '@' ? '\0' : path[0];
  const File sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), path);
  constexpr std::string_view ready = "READY=1";
  sendto(sender.descriptor(), ready.data(), ready.size(), 0, reinterpret_cast<sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + std::strlen(path)));
}

int serve(const std::vector<std::string>& arguments) {
  const Usage usage = worker_usage();
  Options options(usage.options, arguments);
  if (const auto help = help_asked_for(options, "counterchain-worker", usage)) {
    print(*help);
    return 0;
  }
  if (options.is_on("version")) {
    print_version("counterchain-worker");
    return 0;
  }
  if (options.has("config")) {
    options.add_config(options.text("config"), Origin::config_file, usage.options);
  }
  apply_verbosity(options);
  ServerSettings settings = settings_from(options);
  const std::vector<std::string> plugins = options.all("plugin");
  load_plugins({plugins.begin(), plugins.end()}, program_caller());
  test_kernels();

  std::optional<Tether> tether;
  if (options.has("tether")) {
    settings.only_coordinator =
        tether.emplace(parse_seconds(options.text("tether"), "--tether")).read_coordinator_key();
  } else if (options.is_on("until-stdin-closes")) {
    tether.emplace();
  }
  if (tether) {
    // What Ctrl-C means is for the program that started this one to say.
    std::signal(SIGINT, SIG_IGN);
  }
  // Anyone may reach a port that has no key.
  settings.serves_others =
      !settings.only_coordinator && !(tether && unix_socket_path(settings.endpoint));
  const File signals = watch_signals();
  Server server(settings);
  log::start(true);
  const std::string endpoint = server.endpoint();
  if (!settings.node_key && !unix_socket_path(endpoint)) {
    log::warning(
        "--insecure: anyone who reaches this port can use it, and the traffic is in the clear");
  }
  if (settings.speed < 1) {
    log::info(fmt::format("emulating a machine {:g} times as fast as this one", settings.speed));
  }
  const std::string place = endpoint.substr(endpoint.find("//") + 2);
  log::info("listening on " + place);
  if (settings.only_coordinator) {
    print(line_of({{host_name(), parse_address(place).port},
                   public_key_of(settings.node_key.value().view())}));
  }
  tell_systemd_we_are_ready();
  while (server.serve_until(signals.descriptor(), tether ? &*tether : nullptr)) {
    signalfd_siginfo caught{};
    signals.read({reinterpret_cast<std::uint8_t*>(&caught), sizeof caught});
    if (caught.ssi_signo != SIGHUP) {
      break;
    }
    server.reload_allow_list();
  }
  log::info("stopping");
  return 0;
}

}  // namespace
}  // namespace counterchain

int main(int argc, char** argv) {
  return counterchain::run_program(argc, argv, counterchain::serve);
}
