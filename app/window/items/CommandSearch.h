#pragma once

#include <QObject>
#include <QQmlEngine>

namespace tensorscope {

/// Finds commands by some of their letters.
class CommandSearch : public QObject {
    Q_OBJECT
    QML_ELEMENT

public:
    /// The positions of the titles that have every word of the query, best first: a word that begins one of the
    /// title's counts most, then one inside, then one made of the title's initials.
    Q_INVOKABLE static QList<int> find(const QString& query, const QStringList& titles);
};

} // namespace tensorscope
