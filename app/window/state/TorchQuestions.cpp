#include "app/window/state/TorchQuestions.h"

#include "app/desktop/Strings.h"

#include <QDateTime>
#include <QFileInfo>
#include <QSettings>

namespace tensorscope {
namespace {

using Retry = std::function<void(const Opening&)>;

/// The inputs' names and shapes as they were last given for a file.
class RememberedShapes {
public:
    explicit RememberedShapes(const QString& file) : m_stamp(QFileInfo(file).lastModified().toMSecsSinceEpoch())
    {
        m_settings.beginGroup("shapes/" + QFileInfo(file).absoluteFilePath().toUtf8().toPercentEncoding());
    }

    /// As Prompt's fields; empty if there are none.
    QList<NamedValue> fields() const
    {
        QList<NamedValue> fields;
        const auto shapes = m_settings.value("shapes").toStringList();
        for (const auto& name : m_settings.value("names").toStringList())
            fields.push_back({name, shapes.value(fields.size())});
        return m_settings.value("modified").toLongLong() == m_stamp ? fields : QList<NamedValue>();
    }

    void remember(const QStringList& names, const QStringList& shapes)
    {
        m_settings.setValue("names", names);
        m_settings.setValue("shapes", shapes);
        m_settings.setValue("modified", m_stamp);
    }

private:
    QSettings m_settings{QSettings::IniFormat, QSettings::UserScope, "tensorscope", "tensorscope"};
    qint64 m_stamp;
};

void askForShapes(
    Prompt& question, const QString& why, const QList<NamedValue>& fields, Opening opening, const Retry& retry)
{
    question.ask({fields.size() == 1 ? "What shape is the input?" : "What shapes are the inputs?", why, "Open", fields},
        [=](const QStringList& shapes) mutable {
            QStringList names;
            opening.shapes.clear();
            for (const auto& field : fields) {
                names << field.name;
                opening.shapes.push_back((names.back() + '=' + shapes.value(names.size() - 1)).toStdString());
            }
            RememberedShapes(opening.file).remember(names, shapes);
            retry(opening);
        });
}

} // namespace

void askAbout(Prompt& question, const std::exception_ptr& obstacle, const Opening& opening, const Retry& retry)
{
    const auto name = QFileInfo(opening.file).fileName();
    const bool knowsNoShape = opening.shapes.empty() && opening.inputs.empty();
    try {
        std::rethrow_exception(obstacle);
    } catch (const ShapesNeeded& needed) {
        QList<NamedValue> fields;
        for (const auto& input : needed.inputs())
            fields.push_back({toQt(input.name), toQt(input.shape)});
        const auto cause = QString::fromUtf8(needed.what()).replace(opening.file, name);
        askForShapes(question,
            cause.contains("--shape") ? name + " does not say. This is a guess from its weights." : cause, fields,
            opening, retry);
    } catch (const ConsentNeeded&) {
        // With the same shapes it is in the cache, and no code need run.
        if (const auto fields = RememberedShapes(opening.file).fields(); knowsNoShape && !fields.isEmpty()) {
            askForShapes(question, name + " does not say. This is what you gave last time.", fields, opening, retry);
            return;
        }
        auto trusted = opening;
        trusted.trusted = true;
        const bool isScript = isPythonFile(toPath(opening.file));
        question.ask({isScript ? "Run " + name + " in your Python?" : "Load " + name + " with PyTorch?",
                         QString(isScript ? "It runs now, and again whenever it is saved"
                                          : "A TorchScript model is a program. It runs in your Python")
                             + ", with your rights, so go on only if you trust where it came from.",
                         isScript ? "Trust and run" : "Trust and open"},
            [=](const QStringList&) { retry(trusted); });
    }
}

} // namespace tensorscope
