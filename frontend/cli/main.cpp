#include <fmt/format-inl.h>

#include "frontend/cli/dispatch.h"

// The include and these two lines compile fmt into the program. Debian ships it only as a shared
// library, which would load the shared C++ runtime as well and slow every start.
template fmt::detail::thousands_sep_result<char> fmt::detail::thousands_sep_impl(locale_ref);
template char fmt::detail::decimal_point_impl(locale_ref);

int main(int count, char** arguments) { return mtvm::frontend::run_command_line(count, arguments); }
