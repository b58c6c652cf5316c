#pragma once

#include "app/cli/Options.h"

// NOLINTNEXTLINE(readability-identifier-naming): the library's name
namespace CLI {
class App;
}

namespace tensorscope::cli {

/// Declares every command with its flags. Parsing fills the options in, and then carries the command out.
void addCommands(CLI::App& app, Options& options);

} // namespace tensorscope::cli
