#pragma once

#include "core/tensor/Error.h"

#include <QStringList>

#include <functional>

namespace tensorscope {

/// How slow work is followed and stopped. Either function may be empty, and is called on the working thread.
struct Watch {
    std::function<bool()> isCancelled;
    /// What is being done, and how much of the whole, from 0 to 1, came before.
    std::function<void(const std::string&, double)> report;
};

/// A PyTorch file does not say what shapes its inputs have, or does not run on the ones that were given.
class ShapesNeeded : public Error {
public:
    struct Input {
        std::string name;
        std::string shape; ///< as it was given, or a guess
    };

    ShapesNeeded(const std::string& message, std::vector<Input> inputs) : Error(message), m_inputs(std::move(inputs)) {}
    const std::vector<Input>& inputs() const { return m_inputs; }

private:
    std::vector<Input> m_inputs;
};

/// Changes whenever the helper does.
QByteArray helperVersion();

/// Runs resources/pytorch/helper.py in the Python that TENSORSCOPE_PYTHON names, or else in python3, and waits for it.
/// Every failure, cancelling included, is an Error that begins with `subject` and says what to do.
void runHelper(const QStringList& arguments, const std::string& subject, const Watch& watch);

} // namespace tensorscope
