pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

ScrollList {
    id: list

    readonly property int selectedRow: Workbench.outline.currentRow

    activeFocusOnTab: true
    currentIndex: -1
    keyNavigationEnabled: false
    model: Workbench.outline
    objectName: "outline"
    reuseItems: true
    Accessible.role: Accessible.Tree
    Accessible.name: qsTr("Layers")
    Keys.onDownPressed: Workbench.outline.move(1)
    Keys.onLeftPressed: Workbench.folding.setExpanded(Workbench.selection.entry, false)
    Keys.onReturnPressed: Workbench.folding.toggle(Workbench.selection.entry)
    Keys.onRightPressed: Workbench.folding.setExpanded(Workbench.selection.entry, true)
    Keys.onUpPressed: Workbench.outline.move(-1)
    onSelectedRowChanged: {
        forceLayout();
        positionViewAtIndex(selectedRow, ListView.Contain);
    }

    delegate: ListRow {
        id: row

        required property int entry
        required property string label
        required property int depth
        required property bool isGroup
        required property bool expanded
        required property string figure
        required property bool hasBreakpoint
        required property bool troubled

        width: list.width
        focusRing: highlighted && list.activeFocus
        highlighted: entry === Workbench.selection.entry
        leftPadding: 2 + Math.min(depth * 12, width / 2)
        rightPadding: 10
        Accessible.role: Accessible.TreeItem
        Accessible.name: label
        onClicked: {
            list.forceActiveFocus();
            Workbench.selection.select(entry);
        }
        onDoubleClicked: Workbench.folding.toggle(entry)

        contentItem: RowLayout {
            spacing: 2

            IconItem {
                colour: Theme.muted
                name: !row.isGroup ? "" : row.expanded ? "chevron-down" : "chevron-right"

                MouseArea {
                    anchors.fill: parent
                    anchors.margins: -4
                    enabled: row.isGroup
                    onClicked: Workbench.folding.toggle(row.entry)
                }
            }
            Label {
                Layout.fillWidth: true
                color: row.troubled ? Theme.red : Theme.text
                elide: Text.ElideMiddle
                horizontalAlignment: Text.AlignLeft
                text: row.label.replace(/\s/g, " ")
            }
            IconItem {
                colour: Theme.red
                name: "warning"
                visible: row.troubled
            }
            IconItem {
                colour: Theme.red
                name: "breakpoint"
                visible: row.hasBreakpoint
            }
            SmallFigure {
                text: row.figure
            }
        }
    }
}
