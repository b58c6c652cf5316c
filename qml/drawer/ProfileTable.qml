pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Every layer with its figures. Where room is short, the columns that matter least give way.
ColumnLayout {
    id: table

    // `cell` is the column of LayerTable. A column shows if the table is at least `needs` wide.
    readonly property var columns: [
        {title: "#", cell: 0, width: 40, needs: 0, figure: true},
        {title: [qsTr("Layer"), qsTr("Module"), qsTr("Operator")][Workbench.table.grouping], cell: 1, width: 0, needs: 0},
        {title: Workbench.table.grouping === 0 ? qsTr("Operator") : qsTr("Count"), cell: 2, width: 116, needs: 920},
        {title: qsTr("Output"), cell: 3, width: 124, needs: 1240, figure: true},
        {title: qsTr("Time"), cell: 4, width: 80, needs: 0, figure: true},
        {title: "±", cell: 12, width: 46, needs: 470, figure: true},
        {title: qsTr("Share"), cell: 5, width: 70, needs: 0, figure: true},
        {title: Workbench.profiler.runtime, cell: 15, width: 110, needs: Workbench.profiler.runtime === "" ? Infinity : 0, figure: true},
        {title: qsTr("FLOPs"), cell: 6, width: 68, needs: 560, figure: true},
        {title: qsTr("FLOP/s"), cell: 13, width: 70, needs: 620, figure: true},
        {title: qsTr("Bytes"), cell: 7, width: 80, needs: 800, figure: true},
        {title: qsTr("Bytes/s"), cell: 14, width: 70, needs: 720, figure: true},
        {title: qsTr("Params"), cell: 8, width: 72, needs: 1100, figure: true},
        {title: qsTr("Ran on"), cell: 9, width: 72, needs: 1000},
        {title: qsTr("Backward"), cell: 10, width: 88, needs: Workbench.runner.goesBackward ? 0 : Infinity, figure: true},
        {title: "‖∇‖", cell: 11, width: 72, needs: Workbench.runner.goesBackward ? 0 : Infinity, figure: true}
    ]
    readonly property int shareColumn: 6
    readonly property var widths: {
        const room = Math.max(0, width - (Workbench.runner.goesBackward ? 160 : 0) - (Workbench.profiler.runtime === "" ? 0 : 110));
        const fixed = columns.map(column => room >= column.needs ? column.width : 0);
        fixed[1] = Math.max(60, width - 8 - fixed.reduce((a, b) => a + b));
        return fixed;
    }

    function takeFocus(): void {
        list.forceActiveFocus();
    }

    spacing: 0

    Row {
        Layout.fillWidth: true
        Layout.preferredWidth: 0

        Repeater {
            model: table.columns

            delegate: ListRow {
                id: head

                required property int index
                required property var modelData
                readonly property bool sorts: Workbench.table.sortColumn === modelData.cell

                width: table.widths[index]
                height: 22
                focusPolicy: Qt.TabFocus
                objectName: `column ${modelData.title}`
                visible: width > 0
                Accessible.role: Accessible.ColumnHeader
                Accessible.name: modelData.title
                onClicked: Workbench.table.sortBy(modelData.cell)

                contentItem: Label {
                    color: head.sorts ? Theme.text : Theme.muted
                    font.pixelSize: Theme.smallSize
                    font.weight: Font.DemiBold
                    horizontalAlignment: head.modelData.figure ? Text.AlignRight : Text.AlignLeft
                    text: head.modelData.title + (!head.sorts ? "" : Workbench.table.descending ? " ↓" : " ↑")
                }
            }
        }
    }
    ScrollList {
        id: list

        Layout.fillHeight: true
        Layout.fillWidth: true
        activeFocusOnTab: true
        keyNavigationEnabled: false
        model: visible ? Workbench.table : null
        objectName: "profile"
        reuseItems: true
        Accessible.role: Accessible.Table
        Accessible.name: qsTr("Profile")
        Keys.onDownPressed: Workbench.table.move(1)
        Keys.onPressed: event => {
            event.accepted = event.key === Qt.Key_Home;
            if (event.accepted)
                Workbench.table.move(-count);
        }
        Keys.onUpPressed: Workbench.table.move(-1)

        // Only a choice scrolls. New times may move the selection's row, and the slowest should stay in view.
        Connections {
            function onChosen(): void {
                if (list.visible)
                    list.positionViewAtIndex(Workbench.table.currentRow, ListView.Contain);
            }

            target: Workbench.selection
        }
        Connections {
            function onSorted(): void {
                list.positionViewAtBeginning();
            }

            target: Workbench.table
        }

        delegate: ListRow {
            id: row

            required property int entry
            required property var cells
            required property real portion

            width: list.width - 8
            height: 22
            highlighted: entry === Workbench.selection.entry
            horizontalPadding: 0
            Accessible.name: cells ? cells.join(", ") : ""
            onClicked: {
                list.forceActiveFocus();
                Workbench.selection.select(entry);
            }

            contentItem: Row {
                Repeater {
                    model: table.columns.length

                    delegate: Label {
                        id: cell

                        required property int index
                        readonly property bool figure: table.columns[index].figure ?? false

                        width: table.widths[index]
                        height: row.height
                        color: index === 1 || index === 4 ? Theme.text : Theme.muted
                        elide: Text.ElideMiddle
                        font.family: figure ? Theme.figureFamily : Theme.textFamily
                        font.pixelSize: figure ? Theme.smallSize : Theme.figureSize
                        horizontalAlignment: figure ? Text.AlignRight : Text.AlignLeft
                        leftPadding: figure ? 0 : Theme.gap
                        rightPadding: Theme.gap
                        text: row.cells ? row.cells[table.columns[index].cell] : ""
                        visible: width > 0

                        Rectangle {
                            x: cell.width - width - 4
                            y: 3
                            z: -1
                            width: (cell.width - 8) * row.portion
                            height: cell.height - 6
                            color: Theme.tinted(Theme.blue, 0.22)
                            radius: 3
                            visible: cell.index === table.shareColumn
                        }
                    }
                }
            }
        }
    }
}
