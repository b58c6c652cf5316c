pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A quantised model's layers by what they cost, after the tensors that saturate.
ScrollList {
    id: list

    property list<costRow> rows

    model: rows
    objectName: "costs"
    Accessible.name: qsTr("What quantising costs")

    Latch on rows {
        value: Workbench.comparison.costs
    }
    delegate: ListRow {
        id: row

        required property int index
        required property costRow modelData

        width: list.width - 8
        height: 22
        highlighted: modelData.entry === Workbench.selection.entry
        objectName: `cost ${index}`
        text: `${modelData.name} ${modelData.figure}`
        onClicked: Workbench.selection.select(modelData.entry)

        contentItem: Item {
            Rectangle {
                anchors.right: parent.right
                anchors.verticalCenter: parent.verticalCenter
                width: parent.width * 0.35 * row.modelData.portion
                height: 16
                color: Theme.tinted(Theme.blue, 0.22)
                radius: 3
            }
            Label {
                anchors.verticalCenter: parent.verticalCenter
                width: parent.width - figure.width - Theme.gap
                elide: Text.ElideMiddle
                font.pixelSize: Theme.figureSize
                text: row.modelData.name
            }
            SmallFigure {
                id: figure

                anchors.right: parent.right
                anchors.rightMargin: 4
                anchors.verticalCenter: parent.verticalCenter
                color: Theme.text
                text: row.modelData.figure
            }
        }
    }
}
