#include "coordinator/cli/command.hpp"

namespace counterchain {

std::vector<Command> commands() {
  return {
      keygen_command(),     //
      encrypt_command(),    //
      decrypt_command(),    //
      archive_command(),    //
      extract_command(),    //
      list_command(),       //
      verify_command(),     //
      rekey_command(),      //
      inspect_command(),    //
      schemes_command(),    //
      status_command(),     //
      sweep_command(),      //
      reproduce_command(),  //
      report_command(),     //
      compare_command(),    //
      analyze_command(),    //
      audit_command(),      //
  };
}

}  // namespace counterchain
