pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// What deserves a look in the run. A row goes to its layer and cell.
ScrollList {
    id: list

    activeFocusOnTab: true
    model: Workbench.problems.items
    objectName: "problems"
    Keys.onReturnPressed: Workbench.problems.show(currentIndex)

    delegate: ListRow {
        id: row

        required property int index
        required property problemRow modelData
        readonly property color accent: modelData.severity === "error" ? Theme.red : modelData.severity === "warning" ? Theme.orange : Theme.muted

        width: list.width - 8
        height: implicitContentHeight + 10
        focusRing: list.activeFocus && list.currentIndex === index
        objectName: `problem ${index}`
        text: `${modelData.place}: ${modelData.title}. ${modelData.detail}`
        onClicked: {
            list.currentIndex = index;
            Workbench.problems.show(index);
        }

        contentItem: Column {
            spacing: 2
            topPadding: 5

            RowLayout {
                width: row.availableWidth
                spacing: Theme.gap

                Heading {
                    color: row.accent
                    text: row.modelData.severity
                }
                Label {
                    font.weight: Font.DemiBold
                    text: row.modelData.title
                }
                Figure {
                    Layout.fillWidth: true
                    elide: Text.ElideLeft
                    text: row.modelData.place
                }
            }
            Hint {
                width: row.availableWidth
                text: row.modelData.detail
            }
        }
    }

    Hint {
        anchors.centerIn: parent
        objectName: "allClear"
        text: Workbench.runner.started ? Workbench.problems.allClear : qsTr("Run the model (F5) to look for NaNs, dead channels and more.")
        visible: list.count === 0
    }
}
