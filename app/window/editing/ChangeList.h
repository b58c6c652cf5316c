#pragma once

#include "app/window/inspector/Inspector.h"
#include "app/window/training/Training.h"
#include "core/edit/Change.h"

namespace tensorscope {

struct ChangeRow {
    VALUE_TYPE(ChangeRow, changeRow);
    VALUE_FIELD(QString, place);
    VALUE_FIELD(QString, text);
    VALUE_FIELD(bool, undone);
};

/// What a person has changed in the model, with undo and redo. Training and loaded weights make the changes permanent.
class ChangeList : public QObject, private Collaborators {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("The workbench has the changes")
    Q_PROPERTY(QList<tensorscope::ChangeRow> items READ items NOTIFY changed)
    Q_PROPERTY(bool canUndo READ canUndo NOTIFY changed)
    Q_PROPERTY(bool canRedo READ canRedo NOTIFY changed)
    Q_PROPERTY(bool canChangeTensor READ canChangeTensor NOTIFY aimed)
    Q_PROPERTY(bool canChangeLayer READ canChangeLayer NOTIFY aimed)
    Q_PROPERTY(bool hasNonFinite READ hasNonFinite NOTIFY aimed)
    Q_PROPERTY(QString part READ part NOTIFY aimed)
    Q_PROPERTY(QList<tensorscope::NamedValue> attributes READ attributes NOTIFY aimed)
    Q_PROPERTY(bool painting READ isPainting WRITE setPainting NOTIFY aimed)
    Q_PROPERTY(QString paintValue MEMBER m_paintValue NOTIFY aimed)
    Q_PROPERTY(int brush MEMBER m_brush NOTIFY aimed)

public:
    ChangeList(
        const Collaborators& collaborators, Revisions& revisions, const Training& training, Inspector& inspector);

    /// A quantised tensor is edited as integers, so the inspector turns to those.
    Q_INVOKABLE void showEditedValues();

    // These change the inspector's tensor: the plane that is shown alone, or else all of it.
    Q_INVOKABLE void zero();
    Q_INVOKABLE void scale(const QString& factor);
    /// Sets the picked cell, or these row-major positions, to the paint's value.
    Q_INVOKABLE void paintPicked();
    /// The same for every NaN and infinity, in all channels.
    Q_INVOKABLE void paintNonFinite();
    void paint(std::vector<std::int64_t> cells);
    Q_INVOKABLE void replace(const QString& file);
    /// Adds a file's vector, times a factor, along the last axis.
    Q_INVOKABLE void addDirection(const QString& file, const QString& factor);
    /// The same as replace() for a weight, whatever the inspector shows.
    Q_INVOKABLE void replaceWeight(const QString& name, const QString& file);
    /// Of the selected layer.
    Q_INVOKABLE void setAttribute(const QString& name, const QString& text);

    void add(Change change);
    bool isAvailable() const { return m_revisions.hasGraph() && !m_revisions.isVisiting() && m_training.isResting(); }

    Q_INVOKABLE void undo();
    Q_INVOKABLE void redo();
    Q_INVOKABLE void undoAll();
    /// Selects what an item changed.
    Q_INVOKABLE void show(int index);

    /// Oldest first.
    QList<ChangeRow> items() const;
    bool canUndo() const { return isAvailable() && m_done > 0; }
    bool canRedo() const { return isAvailable() && m_done < m_changes.size(); }
    bool canChangeTensor() const;
    bool canChangeLayer() const { return isAvailable() && m_selection.layer() != noLayer; }
    bool hasNonFinite() const { return canChangeTensor() && !m_inspector.probe()->view()->statistics().allFinite(); }
    /// "channel [0, 5, :, :]" or "the whole tensor".
    QString part() const;
    /// Those that can be typed.
    QList<NamedValue> attributes() const;
    /// Whether a drag on the plane paints it, with a brush so many cells across.
    bool isPainting() const { return m_painting && canChangeTensor() && m_inspector.probe()->plane() >= 0; }
    void setPainting(bool painting);
    int brush() const { return m_brush; }

Q_SIGNALS:
    void changed();
    /// What could be changed now is different.
    void aimed();

private:
    void follow();
    Change changeOfTensor(Change::Kind kind) const;
    std::optional<double> numberIn(const QString& text);
    void addReplacement(Change change, const QString& file);
    /// Shows the model after the first `done` of these changes; if that fails, all stays as it was.
    void moveTo(std::vector<Change> changes, std::size_t done);
    void select(const EditedModel& edits, std::size_t index, bool bringsIntoView);

    Revisions& m_revisions;
    const Training& m_training;
    Inspector& m_inspector;
    std::shared_ptr<const Model> m_base;
    std::vector<Change> m_changes;
    std::size_t m_done = 0; ///< the rest are undone
    std::pair<std::vector<Change>, std::size_t> m_shown; ///< the same, without what is still on its way
    QString m_paintValue = "0";
    int m_brush = 1;
    bool m_painting = false;
};

} // namespace tensorscope
