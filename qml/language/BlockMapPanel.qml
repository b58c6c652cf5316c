import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The lens, the heads or patching: a table with a row for each block.
ColumnLayout {
    id: panel

    readonly property BlockMaps maps: Workbench.maps
    readonly property bool patches: maps.page === "Patching"

    spacing: 4

    RowLayout {
        Layout.fillHeight: false
        visible: panel.patches

        Field {
            Layout.fillWidth: true
            objectName: "patchSource"
            placeholderText: qsTr("The text to patch from")
            onActiveFocusChanged: text = activeFocus && text === "" ? Workbench.text.words : text
            onEditingFinished: panel.maps.source = text
        }
        Picker {
            titles: [qsTr("By position"), qsTr("By head")]
            current: panel.maps.byHead ? 1 : 0
            objectName: "patchBy"
            onPicked: index => panel.maps.byHead = index === 1
        }
        Picker {
            titles: [qsTr("By gradient"), qsTr("Exact")]
            notes: [qsTr("an estimate from one pass"), qsTr("a run for each cell")]
            current: panel.maps.exact ? 1 : 0
            objectName: "patchMethod"
            onPicked: index => panel.maps.exact = index === 1
        }
    }
    RowLayout {
        Layout.fillHeight: false

        Picker {
            titles: Array.from(panel.maps.questions)
            current: panel.maps.question
            objectName: "headQuestion"
            tip: qsTr("For the last, click a token of the text")
            visible: panel.maps.page === "Heads"
            onPicked: index => panel.maps.question = index
        }
        Aside {
            Layout.fillWidth: true
            objectName: "mapCaption"
            text: panel.maps.caption
        }
    }
    Item {
        Layout.bottomMargin: 6
        Layout.fillHeight: true
        Layout.fillWidth: true

        BlockTableItem {
            id: table

            anchors.fill: parent
            anchors.rightMargin: topHeads.visible ? topHeads.width + Theme.gap : 0
            objectName: "blockTable"
            Accessible.role: Accessible.Chart
            Accessible.name: panel.maps.caption
        }
        ShareList {
            id: topHeads

            anchors.right: parent.right
            y: 20
            width: Math.round(180 * Theme.scale)
            accent: Theme.muted
            name: "top head"
            rows: Array.from(panel.maps.topHeads).slice(0, Math.max(0, Math.floor((parent.height - y) / 26)))
            visible: rows.length > 0 && parent.width > 3 * width
            onPicked: number => table.pickHead(number)
        }
        Aside {
            x: topHeads.x + Theme.gap
            text: qsTr("Largest first")
            visible: topHeads.visible
        }
        PointerTip {
            drawing: table
        }
        Hint {
            anchors.centerIn: parent
            width: Math.min(parent.width, 420)
            horizontalAlignment: Text.AlignHCenter
            objectName: "mapNote"
            text: panel.maps.note
        }
    }
}
