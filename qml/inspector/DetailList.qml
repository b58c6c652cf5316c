pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.Views

// Sections of {title, rows: [{name, value}]}.
ScrollList {
    id: list

    objectName: "details"

    delegate: ColumnLayout {
        id: section

        required property var modelData

        width: list.width - 10
        spacing: 5

        Heading {
            Layout.topMargin: 12
            text: section.modelData.title
        }
        Repeater {
            model: section.modelData.rows

            delegate: RowLayout {
                id: row

                required property var modelData

                spacing: 10

                CopyableText {
                    Layout.alignment: Qt.AlignTop
                    Layout.preferredWidth: Math.round(section.width * 0.44)
                    color: Theme.muted
                    font.pixelSize: Theme.figureSize
                    text: row.modelData.name
                }
                CopyableText {
                    Layout.alignment: Qt.AlignTop
                    Layout.fillWidth: true
                    font.family: Theme.figureFamily
                    font.pixelSize: Theme.figureSize
                    text: row.modelData.value
                }
            }
        }
    }
}
