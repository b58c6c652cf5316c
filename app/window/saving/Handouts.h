#pragma once

#include "app/window/playground/Playground.h"

namespace tensorscope {

struct WalkRequest;

/// Saves a walk through both passes as a page or an animation. The passes are afterwards where they were.
class Handouts : public QObject, private Collaborators {
    Q_OBJECT
    QML_ANONYMOUS

public:
    Handouts(const Collaborators& collaborators, Playground& playground)
        : Collaborators(collaborators), m_playground(playground)
    {
    }

    Q_INVOKABLE void savePage(const QString& file, bool dark);
    Q_INVOKABLE void saveAnimation(const QString& file, bool dark);

Q_SIGNALS:
    void saved(const QString& news);

private:
    /// It opens at least the groups that are open in the window.
    WalkRequest walkRequest() const;
    void save(const QString& file, const std::function<std::string(Session*, const Progress&)>& contents);

    Playground& m_playground;
};

} // namespace tensorscope
