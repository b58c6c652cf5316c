pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The changes so far, and what they do to the outputs.
Item {
    id: panel

    required property Actions actions

    ColumnLayout {
        id: history

        width: Math.round(panel.width * 0.44)
        height: panel.height
        spacing: 2

        ScrollList {
            id: list

            Layout.fillHeight: true
            Layout.fillWidth: true
            activeFocusOnTab: true
            model: Workbench.changes.items
            objectName: "changes"

            Keys.onReturnPressed: Workbench.changes.show(currentIndex)
            onCountChanged: positionViewAtEnd()

            delegate: ListRow {
                id: row

                required property int index
                required property changeRow modelData

                width: list.width - 8
                height: implicitContentHeight + 6
                focusRing: list.activeFocus && list.currentIndex === index
                opacity: modelData.undone ? 0.45 : 1
                text: `${modelData.text} ${qsTr("in %1").arg(modelData.place)}`

                onClicked: Workbench.changes.show(index)

                contentItem: Column {
                    topPadding: 3

                    Label {
                        width: row.availableWidth
                        font.strikeout: row.modelData.undone
                        text: row.modelData.text
                    }
                    SmallFigure {
                        width: row.availableWidth
                        elide: Text.ElideLeft
                        text: row.modelData.place
                    }
                }
            }
        }
        RowLayout {
            Layout.bottomMargin: Theme.gap
            spacing: 4

            Button {
                action: panel.actions.changing.undo
            }
            Button {
                action: panel.actions.changing.redo
            }
            Button {
                action: panel.actions.training.save
                glyph: "save"
                label: qsTr("Save model…")
            }
        }
    }
    Item {
        x: history.width + Theme.margin
        y: 3
        width: panel.width - x
        height: panel.height - y
        clip: true

        Column {
            id: effect

            width: parent.width
            spacing: 3

            Hint {
                width: effect.width
                bottomPadding: 3
                color: Workbench.effect.summary ? Theme.text : Theme.muted
                objectName: "effect"
                text: Workbench.effect.summary || (Workbench.changes.canUndo ? qsTr("Run to the end (F5) to see what the changes do.") : qsTr("The model is as it was."))
            }
            Repeater {
                model: Workbench.effect.classes

                delegate: RowLayout {
                    id: score

                    required property classChange modelData

                    width: effect.width

                    Label {
                        Layout.fillWidth: true
                        text: score.modelData.name
                    }
                    Figure {
                        text: `${score.modelData.before} →`
                    }
                    Figure {
                        Layout.preferredWidth: 48 * Theme.scale
                        color: score.modelData.rises ? Theme.green : Theme.orange
                        horizontalAlignment: Text.AlignRight
                        text: score.modelData.after
                    }
                }
            }
            Row {
                id: pictures

                spacing: 4

                Repeater {
                    model: Workbench.effect.pictures.length

                    delegate: Chart {
                        required property int index

                        width: effect.width / 3 - 3
                        height: Math.max(60, panel.height - pictures.y - 4)
                        plot: Workbench.effect.pictures[index]
                    }
                }
            }
        }
    }
}
