pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

ColumnLayout {
    id: prediction

    required property FileChooser files

    spacing: 2

    RowLayout {
        Heading {
            Layout.fillWidth: true
            text: "Prediction"
        }
        IconButton {
            implicitHeight: 22
            glyph: "tag"
            text: "Choose class names…"
            onClicked: prediction.files.classNames()
        }
    }
    Column {
        id: classes

        Layout.fillWidth: true
        spacing: 2
        visible: Workbench.classes.top.length > 0

        Repeater {
            model: Workbench.classes.top

            delegate: ListRow {
                id: row

                required property int index
                required property likelyClass modelData

                width: classes.width
                implicitHeight: 24
                focusPolicy: Qt.TabFocus
                objectName: `class ${index}`
                Accessible.name: `${modelData.name}, ${modelData.share}`
                onClicked: Workbench.target.chooseClass(modelData.number)

                Tip {
                    text: "Go backward from this class"
                    visible: row.hovered
                }
                Rectangle {
                    anchors.fill: parent
                    border.color: Theme.orange
                    color: "transparent"
                    radius: Theme.radius - 1
                    visible: row.modelData.number === Workbench.target.chosenClass
                }
                Rectangle {
                    width: Math.max(2, row.width * row.modelData.probability)
                    height: row.height
                    color: Theme.tinted(row.index === 0 ? Theme.green : Theme.muted, 0.22)
                    radius: Theme.radius - 1
                }
                RowLayout {
                    anchors.fill: parent
                    anchors.leftMargin: Theme.gap
                    anchors.rightMargin: Theme.gap

                    Label {
                        Layout.fillWidth: true
                        text: row.modelData.name
                    }
                    Figure {
                        color: Theme.text
                        text: row.modelData.share
                    }
                }
            }
        }
    }
    Hint {
        Layout.fillWidth: true
        text: Workbench.classes.note
        visible: text !== ""
    }
}
