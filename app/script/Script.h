#pragma once

#include "app/script/Request.h"
#include "app/script/ScriptHost.h"

#include <filesystem>

namespace tensorscope {

/// What an expression came to.
struct Answer {
    QString text; ///< as the console shows it, or the error
    bool failed = false;
    std::vector<double> numbers; ///< of a number, a tensor or a list
};

/// One run of a script, of formulas or of Python, whose variables can be asked about afterwards. Making one takes about
/// as long as running a short script, so it can be made ahead. It belongs to one thread, and needs a QCoreApplication.
class Script {
public:
    explicit Script(ScriptHost& host);
    ~Script();
    Script(const Script&) = delete;
    Script& operator=(const Script&) = delete;

    /// Called once. Whatever goes wrong is in the outcome. Python is not sandboxed, so the caller must have consent.
    Outcome run(const Request& request);
    /// Evaluates JavaScript, or Python, among the script's variables. What that prints is added to report().
    Answer evaluate(const QString& expression, const std::function<bool()>& isCancelled = {});
    /// Lets what is evaluated from now on save files, even if the run could not.
    void allowWrites();
    const Report& report() const;
    void clearConsole();
    /// Saves as ONNX how the loss, or else the last result, was made. Every variable is an input.
    void saveTrace(const std::filesystem::path& file) const;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace tensorscope
