pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// What is known of the selection, or else of the model.
ScrollList {
    id: list

    property list<detailGroup> groups

    model: groups
    objectName: "details"

    Latch on groups {
        value: Workbench.inspector.details
    }

    delegate: ColumnLayout {
        id: section

        required property detailGroup modelData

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

                required property namedValue modelData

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
