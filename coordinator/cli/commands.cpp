#include "common/base/table.hpp"
#include "coordinator/cli/command.hpp"

namespace counterchain {

std::vector<Command> commands() {
  return {
      COUNTERCHAIN_ROW(Command, keygen_command),    COUNTERCHAIN_ROW(Command, encrypt_command),
      COUNTERCHAIN_ROW(Command, decrypt_command),   COUNTERCHAIN_ROW(Command, archive_command),
      COUNTERCHAIN_ROW(Command, extract_command),   COUNTERCHAIN_ROW(Command, list_command),
      COUNTERCHAIN_ROW(Command, verify_command),    COUNTERCHAIN_ROW(Command, rekey_command),
      COUNTERCHAIN_ROW(Command, inspect_command),   COUNTERCHAIN_ROW(Command, schemes_command),
      COUNTERCHAIN_ROW(Command, status_command),    COUNTERCHAIN_ROW(Command, sweep_command),
      COUNTERCHAIN_ROW(Command, reproduce_command), COUNTERCHAIN_ROW(Command, report_command),
      COUNTERCHAIN_ROW(Command, compare_command),   COUNTERCHAIN_ROW(Command, analyze_command),
      COUNTERCHAIN_ROW(Command, audit_command),
  };
}

}  // namespace counterchain
