#include "frontend/cli/dispatch.h"

int main(int count, char** arguments) { return mtvm::frontend::run_command_line(count, arguments); }
