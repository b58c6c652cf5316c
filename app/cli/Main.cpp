#include "app/cli/Flags.h"
#include "app/cli/Output.h"
#include "core/system/Signals.h"

#include <CLI/CLI.hpp>

namespace tensorscope::cli {
namespace {

constexpr int foundDifference = 1;
constexpr int badInput = 2;

int runCommandLine(int argc, char** argv)
{
    host_system::surviveFileSizeLimit();
    Options options;
    CLI::App app("Tensorscope looks inside neural networks.", "tensorscope-cli");
    app.set_version_flag("--version", "tensorscope-cli " TENSORSCOPE_VERSION);
    app.require_subcommand(1);
    addCommands(app, options);
    try {
        app.parse(argc, argv);
        return 0;
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        const bool unknown = app.get_subcommands().empty() && argc > 1;
        printError((unknown ? "there is no command " + std::string(argv[1]) : error.what()) + "; see --help");
    } catch (const Difference& difference) {
        printError(difference.what());
        return foundDifference;
    } catch (const std::bad_alloc&) {
        printError(options.model + ": there is not enough memory");
    } catch (const std::exception& error) {
        printError(error.what());
    }
    return badInput;
}

} // namespace
} // namespace tensorscope::cli

int main(int argc, char** argv)
{
    return tensorscope::cli::runCommandLine(argc, argv);
}
