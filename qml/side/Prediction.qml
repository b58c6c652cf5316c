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
    Repeater {
        model: Workbench.classes.top

        delegate: Item {
            id: row

            required property int index
            required property var modelData

            Layout.fillWidth: true
            implicitHeight: 24
            objectName: `class ${index}`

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
    Hint {
        Layout.fillWidth: true
        text: Workbench.classes.note
        visible: text !== ""
    }
}
