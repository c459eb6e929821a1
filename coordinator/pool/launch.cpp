#include "coordinator/pool/launch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/wire/address.hpp"

namespace counterchain {
namespace {

std::string whole_seconds(double seconds) {
  constexpr double least = 3;
  constexpr double most = 1e6;
  return std::to_string(std::lround(std::clamp(seconds, least, most)));
}

std::vector<std::string> words_on_the_host(const WorkerCommand& worker) {
  // On one line, for csh.
  constexpr const char* script =
      R"(for program in "$1" "$2"; do case $program in \~/*) program=$HOME/${program#*/};; esac; )"
      R"(if [ -n "$program" ] && command -v "$program" >/dev/null; then shift 2; )"
      R"(exec "$program" "$@"; fi; done; printf "\nerror: it lacks the program %s\n" "$1"; )"
      R"(echo "hint: copy it there, or give its path with --worker-program"; exit 127)";
  std::vector<std::string> words{
      "/bin/sh",      "-c",           script,
      "sh",           worker.program, worker.other_program,
      "--listen=*:0", "--quiet",      "--tether=" + whole_seconds(worker.timeout_seconds)};
  words.insert(words.end(), worker.flags.begin(), worker.flags.end());
  return words;
}

struct Login {
  std::string destination;
  // The port is 0 if it is left to ssh.
  Address address;
};

Login login_named(const std::string& text) {
  const std::size_t host_start = text.rfind('@') + 1;
  const std::string user = text.substr(0, host_start);
  // A Windows domain comes before a backslash or a plus sign.
  const bool user_is_plain = std::ranges::all_of(user, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-._@\\+").find(static_cast<char>(letter)) != std::string_view::npos;
  });
  try {
    const Address address = parse_address(text.substr(host_start), 0);
    // ssh would take a dash for the start of an option.
    if (user_is_plain && user != "@" && !text.starts_with('-') && !address.host.starts_with('-') &&
        address.host != "*") {
      return {user + address.host, address};
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its hint is about workers' ports.
  }
  throw Error(Failure::usage, {"'{}' is not a host for {}", printable(text), Setting{"ssh"}},
              "write it like node1, me@node[01-08] or node1:2222, with commas between hosts");
}

// ssh_config may set these so that ssh does not run our command, or leaves it no stdin. An older
// ssh refuses options that it does not know, so each is given only if `ssh -G` has printed it.
constexpr std::string_view overrides_of_newer_options =
    "s/^remotecommand .*/-oRemoteCommand=none/p; s/^sessiontype .*/-oSessionType=default/p; "
    "s/^stdinnull .*/-oStdinNull=no/p; "
    "s/^forkafterauthentication .*/-oForkAfterAuthentication=no/p";

// srun takes nearly every option from the environment too, where an allocation leaves what was
// asked for the whole job, and a user what is meant for other steps. Each release adds more, so
// this keeps only those that say which job and cluster it is, and how the site runs its steps.
bool misleads_a_step(std::string_view variable) {
  const auto has_prefix = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return variable.starts_with(prefix); });
  };
  return has_prefix({"SLURM_", "SRUN_", "SINFO_"}) &&
         !has_prefix({"SLURM_JOB", "SLURM_NODE", "SLURM_HET", "SLURM_CLUSTER",
                      "SLURM_WORKING_CLUSTER", "SLURM_STEPMGR", "SLURM_CONF", "SLURM_JWT",
                      "SLURM_SACK", "SLURM_SPANK", "SLURM_CONTAINER", "SRUN_CONTAINER",
                      "SLURM_UMASK"});
}

std::vector<std::string> without_step_settings() {
  std::vector<std::string> command{"env"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::string name(text.substr(0, text.find('='))); misleads_a_step(name)) {
      command.insert(command.end(), {"-u", name});
    }
  }
  return command;
}

}  // namespace

std::vector<Launch> ssh_launches(std::string_view hosts, const std::string& ssh,
                                 const WorkerCommand& worker) {
  std::string remote_command = "exec";
  for (const std::string& word : words_on_the_host(worker)) {
    remote_command += " " + quoted_for_shell(word);
  }
  // -G prints the settings for a host, and so what an alias stands for.
  const std::string script = fmt::format(
      R"(remote=$1; shift; settings=$({0} -G "$@" </dev/null 2>/dev/null)
printf '%s\n' "$settings" | sed -n 's/^hostname /{1}/p'
exec env {0} $(printf '%s\n' "$settings" | sed -n '{2}') "$@" "$remote")",
      ssh, host_marker, overrides_of_newer_options);
  const double patience = worker.timeout_seconds / 3;
  const std::array<std::string, 9> options{
      "BatchMode=yes", "LogLevel=INFO",
      // As scp does. A worker needs none of what a login may get.
      "ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no", "PermitLocalCommand=no",
      // Other sessions would come to ride on ours, and end with it. One that exists is still used.
      "ControlMaster=no",
      // These bound how long ssh can outlive us. It gives up after three unanswered keepalives.
      "ConnectTimeout=" + whole_seconds(std::min(patience, 10.0)),
      "ServerAliveInterval=" + whole_seconds(patience)};

  std::vector<Launch> launches;
  for (const std::string& name : expand_hosts(hosts)) {
    if (std::ranges::count(launches, name, &Launch::name) != 0) {
      throw Error(Failure::usage, printable(name) + " is listed twice");
    }
    const auto [destination, address] = login_named(name);
    std::vector<std::string> command{"/bin/sh", "-c", script, "sh", remote_command, "-T"};
    for (const std::string& option : options) {
      command.insert(command.end(), {"-o", option});
    }
    if (address.port != 0) {
      command.insert(command.end(), {"-p", std::to_string(address.port)});
    }
    command.push_back(destination);
    launches.push_back({name, command, address.host});
  }
  return launches;
}

std::vector<Launch> slurm_launches(const WorkerCommand& worker) {
  const char* nodes = std::getenv("SLURM_JOB_NODELIST");
  if (nodes == nullptr) {
    throw Error(
        Failure::usage,
        {"{} works only inside an allocation, and SLURM_JOB_NODELIST is not set", Setting{"slurm"}},
        "run the command under salloc or sbatch");
  }
  // A node's name need not resolve, but srun itself connects to its NodeAddr.
  const std::string script = fmt::format(
      R"(node=$1; shift; sinfo --all --Node --nodes="$node" --noheader --format='{}%o' </dev/null
exec srun --nodelist="$node" "$@")",
      host_marker);
  std::vector<Launch> launches;
  // A step for each node, since one step for all would fail with any of them.
  for (const std::string& name : expand_hosts(nodes)) {
    std::vector<std::string> command = without_step_settings();
    command.insert(
        command.end(),
        {"/bin/sh", "-c", script, "sh", name, "--nodes=1", "--ntasks=1", "--ntasks-per-node=1",
         "--whole", "--overlap", "--gres=none", "--cpu-bind=none", "--mpi=none", "--export=ALL",
         "--input=all", "--output=all", "--error=all", "--job-name=counterchain-worker"});
    std::ranges::copy(words_on_the_host(worker), std::back_inserter(command));
    launches.push_back({name, command});
  }
  return launches;
}

}  // namespace counterchain
