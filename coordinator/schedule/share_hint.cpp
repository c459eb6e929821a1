#include "coordinator/schedule/share_hint.hpp"

namespace counterchain {

std::string share_hint(std::string_view cause, bool workers_are_own) {
  if (cause.ends_with(": Permission denied")) {
    if (workers_are_own) {
      return "your login on each host must have the same user number as here";
    }
    return "the workers' account must be able to read the input and enter each folder on the "
           "way to it and to the output; let the share's group do so with chgrp and "
           "`chmod g+rX`, or use --ssh, whose workers run as you";
  }
  if (cause.ends_with(": No such file or directory")) {
    return workers_are_own
               ? "--shared must be one directory that every host mounts, at the same path"
               : "--shared must name the share itself, not a folder in it, and every worker must "
                 "have it mounted";
  }
  return {};
}

}  // namespace counterchain
