#pragma once

#include "app/desktop/Strings.h"
#include "app/media/DetectionPainter.h"
#include "app/window/inspector/ClassList.h"

namespace tensorscope {

/// The outputs that are boxes, key points or a mask, laid over the input picture.
class Overlay : public QObject, private Collaborators {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The workbench has it.")
    Q_PROPERTY(bool available READ isAvailable NOTIFY changed)
    Q_PROPERTY(QList<tensorscope::Choice> decodings READ decodings NOTIFY changed)
    Q_PROPERTY(int current READ current WRITE setCurrent NOTIFY changed)
    Q_PROPERTY(double threshold READ threshold WRITE setThreshold NOTIFY changed)
    Q_PROPERTY(bool swapped READ isSwapped WRITE setSwapped NOTIFY changed)
    Q_PROPERTY(bool canSwap READ canSwap NOTIFY changed)
    Q_PROPERTY(bool hasClasses READ hasClasses NOTIFY changed)
    Q_PROPERTY(QString summary READ summary NOTIFY changed)
    Q_PROPERTY(double aspect READ aspect NOTIFY changed)

public:
    Overlay(const Collaborators& collaborators, ClassList& classes);

    /// Whether a run on a picture has given an output that can be laid over it.
    bool isAvailable() const { return !m_decodings.empty(); }
    /// What each would show, and its output's name.
    QList<Choice> decodings() const;
    /// Until one is chosen, it is the decoding that makes most sense of its values.
    int current() const { return m_current; }
    void setCurrent(int index);
    double threshold() const { return m_options.threshold; }
    void setThreshold(double threshold);
    bool isSwapped() const { return m_options.swapsAxes; }
    void setSwapped(bool swapped);
    bool canSwap() const;
    bool hasClasses() const;
    QString summary() const { return m_scene ? toQt(m_scene->findings.summary()) : QString(); }
    /// The picture's width over its height.
    double aspect() const;
    /// Null unless it is available.
    const std::shared_ptr<const DetectionScene>& scene() const { return m_scene; }

Q_SIGNALS:
    void changed();

private:
    void refresh();

    ClassList& m_classes;
    DetectionOptions m_options;
    std::optional<ValueId> m_chosen;
    std::vector<OutputDecoding> m_decodings;
    QStringList m_names;
    int m_current = 0;
    std::shared_ptr<const DetectionScene> m_scene;
};

} // namespace tensorscope
