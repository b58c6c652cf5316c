#pragma once

#include "app/window/inspector/Inspector.h"
#include "core/inspect/ChannelPeaks.h"

namespace tensorscope {

/// The pictures of a folder that activate the inspector's channel most. One pass over the folder serves every layer.
class PictureSearch : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS
    Q_PROPERTY(bool possible READ isPossible NOTIFY changed)
    Q_PROPERTY(bool active READ isActive NOTIFY changed)
    Q_PROPERTY(QString source READ source NOTIFY changed)
    Q_PROPERTY(QString subject MEMBER m_subject NOTIFY ranked)
    Q_PROPERTY(QList<tensorscope::NamedPicture> items MEMBER m_items NOTIFY ranked)

public:
    static constexpr int mostPictures = 5000;

    PictureSearch(const Collaborators& collaborators, Inspector& inspector);

    /// Runs every picture in it and below it. If it is cancelled, those so far count.
    Q_INVOKABLE void search(const QString& folder);
    Q_INVOKABLE void end();
    /// Makes an item the input.
    Q_INVOKABLE void use(int index);

    bool isPossible() const { return pictureInput() != noValue; }
    bool isActive() const { return m_results != nullptr; }
    /// "212 pictures in birds; 1 could not be read".
    QString source() const;

Q_SIGNALS:
    void changed();
    void ranked();
    void found();

private:
    struct Results;

    ValueId pictureInput() const;
    void rank();

    Inspector& m_inspector;
    std::shared_ptr<const Results> m_results;
    QString m_subject;
    QList<NamedPicture> m_items;
};

} // namespace tensorscope
