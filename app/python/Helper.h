#pragma once

#include "core/formats/Files.h"
#include "core/formats/Platform.h"

#include <QProcess>

namespace tensorscope {

/// Changes whenever the helper does.
QByteArray helperVersion();

/// Tells the helper our `aten` operators. It takes apart what is not among them.
QString operatorsFlag();

/// resources/python/tensorscope/helper.py, unpacked for the Python that TENSORSCOPE_PYTHON names, or else for python3.
/// Every failure is an Error that begins with `subject` and says what to do.
class HelperProcess {
public:
    explicit HelperProcess(const std::string& subject);

    /// It goes with this.
    const WorkFolder& folder() const { return m_folder; }
    QProcess& process() { return m_process; }
    void start(const QStringList& arguments);
    /// Takes in what it has said of its progress, or of why it fails.
    void read(const Progress& progress);
    /// For one that has ended, and has been read.
    [[noreturn]] void throwFailure() const;
    /// Asks it to end, and soon kills it.
    void stop();

private:
    std::string m_subject;
    QString m_python;
    WorkFolder m_folder;
    QProcess m_process;
    std::string m_refusal; ///< as JSON
    QByteArray m_complaints;
};

/// Runs the helper, and waits for it. Cancelling is a failure too.
void runHelper(const QStringList& arguments, const std::string& subject, const Progress& progress);

} // namespace tensorscope
