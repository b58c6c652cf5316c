#pragma once

#include "app/window/state/Document.h"

#include <QImage>
#include <QUrl>

namespace tensorscope {

/// What the open model is given. A choice that does not work is refused with a reason, and the one before it stays.
class InputList : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QVariantList items READ items NOTIFY changed)
    Q_PROPERTY(QVariantList examples READ examples NOTIFY changed)
    Q_PROPERTY(QString error READ error NOTIFY errorChanged)

public:
    InputList(Jobs& jobs, Document& document);

    /// `value` is an item's; with -1, the file goes to the inputs that it suits.
    Q_INVOKABLE void chooseFile(int value, const QString& file);
    /// Random values: the next seed's if they are random already.
    Q_INVOKABLE void chooseRandom(int value);
    Q_INVOKABLE void setSeed(int value, int seed);
    Q_INVOKABLE void setShape(int value, const QString& text);
    /// Sets one of pictureSteps() by its name.
    Q_INVOKABLE void setPictureOption(int value, const QString& step, const QString& option);
    const InputChoices& choices() const { return m_choices; }
    void setChoices(const InputChoices& given);
    using Edit = std::function<void(const Graph&, InputChoices&)>;
    /// Changes them off the UI thread.
    void apply(Edit edit);
    Q_INVOKABLE void dismissError() { setError({}); }

    /// {value, name, source, file, random, seed, shape, dtype, declared, dynamic, picture, isPicture, steps}, where a
    /// step is {name, title, current, currentTitle, guessed, options: [{id, title}]}.
    QVariantList items() const;
    /// {file, name, picture}.
    QVariantList examples() const;
    const QString& error() const { return m_error; }

    /// Null until the first inputs are ready.
    const std::shared_ptr<const PreparedInputs>& prepared() const { return m_prepared; }
    bool isPreparing() const { return m_jobs.isBusyFor(this); }
    /// The first input that is a picture, as the model sees it; may be null.
    QImage picture() const;

Q_SIGNALS:
    void changed();
    void errorChanged();
    /// An attempt to prepare the inputs has ended, well or not.
    void settled();

private:
    void begin();
    void refuse(const QString& message);
    void setError(const QString& message);
    QVariantMap itemOf(ValueId id) const;

    Jobs& m_jobs;
    Document& m_document;
    InputChoices m_choices;
    std::vector<Edit> m_edits; ///< asked for, and not yet in m_choices
    std::shared_ptr<const PreparedInputs> m_prepared;
    QString m_error;
};

} // namespace tensorscope
