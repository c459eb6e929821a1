#include "worker/usage.hpp"

#include "common/program/program.hpp"

namespace counterchain {

Usage worker_usage() {
  return {
      .synopsis = "--listen HOST:PORT --node-key FILE --allow FILE",
      .summary = "Run the tasks that coordinators send",
      .examples = {"counterchain keygen --node -o worker.key",
                   "counterchain-worker --listen '*:7700' --node-key worker.key --allow users.pub"},
      .everyday = {"listen", "node-key", "allow", "insecure", "threads", "share"},
      .options = {
          {"Worker",
           {{"listen", "HOST:PORT",
             "where to listen; host * is all addresses, port 0 picks a free one, and "
             "ipc://PATH is a Unix socket"},
            {"node-key", "FILE", "this worker's secret key, from `counterchain keygen --node`"},
            {"allow", "FILE", "the coordinators' public keys, one a line; SIGHUP rereads it"},
            {"insecure", "", "serve anyone, unencrypted"},
            {"threads", "N", "tasks to run at once (default: all cores, within any CPU quota)"},
            {"speed", "FACTOR",
             "emulate a machine this many times as fast, above 0 and at most 1 (default: 1)"},
            {"share", "DIR",
             "the only directory in which this worker reads and writes files for coordinators"},
            {"plugin", "FILE",
             "add the cipher in this .so, or in this .c, which cc compiles; may repeat", 0, true},
            {"until-stdin-closes", "",
             "end when stdin does, and ignore Ctrl-C, as --local workers do"},
            {"tether", "SECONDS",
             "as --ssh and --slurm workers do: swap new keys on stdin and stdout, and end when "
             "stdin does or is silent this long"}}},
          general_options()}};
}

}  // namespace counterchain
