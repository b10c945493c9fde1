#include "frontend/cli/parser/command_line.h"
#include "frontend/lab/messages.h"
#include "frontend/lab/presentation/table.h"
#include "frontend/session/exit_status.h"
#include "policies/offline/opt.h"
#include "policies/registry.h"

namespace mtvm::frontend {

int policies_command(CommandLine& line) {
  line.parse();
  lab::Table table{.header = {"policy", "what it is"}, .text_columns = 2};
  for (const policies::PolicyKind& kind : policies::online_policies()) {
    table.rows.push_back({kind.name, kind.summary});
  }
  table.rows.push_back({policies::Opt::name, policies::Opt::summary});
  lab::print_result(as_text(table));
  return exit_status::success;
}

}  // namespace mtvm::frontend
