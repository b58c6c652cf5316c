#pragma once

#include "app/window/state/Document.h"

#include <QImage>
#include <QUrl>

namespace tensorscope {

/// One step of a picture's preprocessing.
struct PictureStepRow {
    VALUE_TYPE(PictureStepRow, pictureStepRow);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QString, title);
    VALUE_FIELD(int, current); ///< among the options
    VALUE_FIELD(QList<tensorscope::Choice>, options);
};

/// What was done to a picture or a sound, and on whose word.
struct PreprocessingRow {
    VALUE_TYPE(PreprocessingRow, preprocessingRow);
    VALUE_FIELD(QString, words);
    VALUE_FIELD(QString, origin); ///< "chosen", "stated" or "guessed"
};

struct InputRow {
    VALUE_TYPE(InputRow, inputRow);
    VALUE_FIELD(int, value);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(QString, source);
    VALUE_FIELD(QString, file);
    VALUE_FIELD(bool, random);
    VALUE_FIELD(int, seed);
    VALUE_FIELD(QString, shape);
    VALUE_FIELD(QString, dtype);
    VALUE_FIELD(QString, declared);
    VALUE_FIELD(bool, dynamic);
    VALUE_FIELD(QVariant, picture);
    VALUE_FIELD(bool, isPicture);
    VALUE_FIELD(QList<tensorscope::PictureStepRow>, steps);
    VALUE_FIELD(QList<tensorscope::PreprocessingRow>, preprocessing);
    VALUE_FIELD(QString, provenance); ///< all that in a few words
    VALUE_FIELD(QString, account); ///< the details, and where they are stated
    VALUE_FIELD(bool, isSound);
    VALUE_FIELD(int, sampleRate);
    VALUE_FIELD(double, start);
};

/// What the open model is given. A choice that does not work is refused with a reason, and the one before it stays.
class InputList : public QObject {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(QList<tensorscope::InputRow> items READ items NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::NamedPicture> examples READ examples NOTIFY changed)
    Q_PROPERTY(bool hasSound READ hasSound NOTIFY changed)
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
    Q_INVOKABLE void setSampleRate(int value, int hertz);
    Q_INVOKABLE void setStart(int value, double seconds);
    const InputChoices& choices() const { return m_choices; }
    void setChoices(const InputChoices& given);
    using Edit = std::function<void(const Graph&, InputChoices&)>;
    /// Changes them off the UI thread.
    void apply(Edit edit);
    Q_INVOKABLE void dismissError() { setError({}); }

    QList<InputRow> items() const;
    QList<NamedPicture> examples() const;
    const QString& error() const { return m_error; }

    /// Null until the first inputs are ready.
    const std::shared_ptr<const PreparedInputs>& prepared() const { return m_prepared; }
    /// Null unless they are a text's tokens, or ids that the model has words for.
    const std::shared_ptr<const std::vector<std::string>>& tokenLabels() const { return m_labels; }
    bool isPreparing() const { return m_jobs.isBusyFor(this); }
    /// The first input that is a picture, as the model sees it; may be null.
    QImage picture() const;
    bool hasSound() const { return m_prepared && soundOf(*m_prepared); }
    /// The axes with their tokens' words and their times in seconds.
    AxisList labelled(AxisList axes) const;

Q_SIGNALS:
    void changed();
    void errorChanged();
    /// An attempt to prepare the inputs has ended, well or not.
    void settled();

private:
    void begin();
    void refuse(const QString& message);
    void setError(const QString& message);
    InputRow itemOf(ValueId id) const;

    Jobs& m_jobs;
    Document& m_document;
    InputChoices m_choices;
    std::vector<Edit> m_edits; ///< asked for, and not yet in m_choices
    std::shared_ptr<const PreparedInputs> m_prepared;
    std::shared_ptr<const std::vector<std::string>> m_labels;
    QString m_error;
};

} // namespace tensorscope
