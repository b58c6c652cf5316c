#pragma once

#include "app/window/state/Collaborators.h"
#include "core/formats/Labels.h"
#include "core/operators/Meanings.h"

namespace tensorscope {

/// A class, a token or a head in a ranked list.
struct ShareRow {
    VALUE_TYPE(ShareRow, shareRow);
    VALUE_FIELD(int, number);
    VALUE_FIELD(QString, name);
    VALUE_FIELD(double, probability);
    VALUE_FIELD(QString, share); ///< "12.5%"
};

/// A classifier's likeliest classes, with their names.
class ClassList : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool isClassifier READ isClassifier NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::ShareRow> top READ top NOTIFY changed)
    Q_PROPERTY(QString note READ note NOTIFY changed)

public:
    explicit ClassList(const Collaborators& collaborators);

    /// Takes names from a file, in place of the model's own.
    Q_INVOKABLE void loadNames(const QString& file);

    bool isClassifier() const { return m_output != noValue; }
    ValueId output() const { return m_output; }
    const Labels& labels() const { return m_labels; }
    /// Where the names came from; empty for the model's own.
    const QString& file() const { return m_file; }
    bool isNamed() const { return !m_labels.empty(); }
    /// Its name, or "Class 7".
    QString nameOf(std::int64_t index) const;
    /// Best first.
    const QList<ShareRow>& top() const { return m_top; }
    /// Why there are no classes to show, or why their names are in doubt.
    const QString& note() const { return m_note; }

Q_SIGNALS:
    void changed();
    void renamed();

private:
    void refresh();
    void show(const Data& scores, Activation madeBy);

    QObject m_reading; ///< owns the job that reads names
    Labels m_labels;
    Labels m_own; ///< the model's
    QString m_file;
    std::weak_ptr<const ModelFile> m_source; ///< whose revisions keep the names
    ValueId m_output = noValue;
    QList<ShareRow> m_top;
    QString m_note;
};

} // namespace tensorscope
