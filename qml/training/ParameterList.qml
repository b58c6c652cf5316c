pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Every parameter with its lock, and the norms of what the last step did to it.
ColumnLayout {
    id: table

    readonly property ParameterTable parameters: Workbench.training.parameters
    readonly property var titles: [qsTr("Shape"), qsTr("Gradient"), qsTr("Change"), qsTr("Relative")]
    // Where room is short, the columns that matter least give way.
    readonly property var widths: Array.from([width > 480 * Theme.scale ? 104 : 0, width > 340 * Theme.scale ? 68 : 0, 68, 68], each => Math.round(each * Theme.scale))
    readonly property real nameWidth: width - 8 - Theme.rowHeight - widths.reduce((a, b) => a + b)

    spacing: 0

    Row {
        Layout.fillWidth: true
        Layout.preferredWidth: 0

        Heading {
            width: table.nameWidth + Theme.rowHeight
            height: 22
            font.capitalization: Font.MixedCase
            font.letterSpacing: 0
            leftPadding: 4
            objectName: "learning"
            text: qsTr("Parameters: %1").arg(table.parameters.summary)
        }
        Repeater {
            model: table.titles

            delegate: Heading {
                required property int index
                required property string modelData

                width: table.widths[index]
                height: 22
                font.capitalization: Font.MixedCase
                font.letterSpacing: 0
                horizontalAlignment: Text.AlignRight
                rightPadding: Theme.gap
                text: modelData
                visible: width > 0
            }
        }
    }
    ScrollList {
        id: list

        Layout.fillHeight: true
        Layout.fillWidth: true
        activeFocusOnTab: true
        currentIndex: table.parameters.current
        keyNavigationEnabled: false
        model: table.parameters
        Accessible.role: Accessible.Table
        Accessible.name: qsTr("Parameters")
        Keys.onDownPressed: table.parameters.current += 1
        Keys.onSpacePressed: table.parameters.toggleFrozen(table.parameters.current)
        Keys.onUpPressed: table.parameters.current -= 1

        delegate: ListRow {
            id: row

            required property int index
            required property string name
            required property bool learnt
            required property bool frozen
            required property var cells
            required property real portion

            width: list.width - 8
            height: Theme.rowHeight - 4
            highlighted: index === table.parameters.current
            horizontalPadding: 0
            objectName: `parameter ${name}`
            Accessible.name: `${name}${frozen ? qsTr(", frozen") : ""}, ${cells.join(", ")}`
            onClicked: {
                list.forceActiveFocus();
                table.parameters.current = index;
            }

            contentItem: Row {
                IconButton {
                    implicitHeight: row.height
                    width: Theme.rowHeight
                    enabled: row.learnt
                    focusPolicy: Qt.NoFocus
                    glyph: row.frozen ? "locked" : "unlocked"
                    glyphColour: row.frozen ? Theme.blue : ink
                    objectName: `lock ${row.name}`
                    opacity: !row.learnt ? 0 : row.frozen || hovered ? 1 : 0.55
                    text: row.frozen ? qsTr("Unfreeze (Space)") : qsTr("Freeze (Space)")
                    onClicked: table.parameters.toggleFrozen(row.index)
                }
                Label {
                    width: table.nameWidth
                    height: row.height
                    color: row.learnt && !row.frozen ? Theme.text : Theme.muted
                    elide: Text.ElideMiddle
                    font.pixelSize: Theme.figureSize
                    leftPadding: 2
                    text: row.name
                }
                Repeater {
                    model: table.titles.length

                    delegate: SmallFigure {
                        id: cell

                        required property int index

                        width: table.widths[index]
                        height: row.height
                        color: index >= 2 ? Theme.text : Theme.muted
                        horizontalAlignment: Text.AlignRight
                        rightPadding: Theme.gap
                        text: row.cells[index]
                        visible: width > 0

                        Rectangle {
                            x: cell.width - width - 4
                            y: 3
                            z: -1
                            width: (cell.width - 8) * row.portion
                            height: cell.height - 6
                            color: Theme.tinted(Theme.orange, 0.25)
                            radius: 3
                            visible: cell.index === 3
                        }
                    }
                }
            }
        }
    }
    Field {
        Layout.fillWidth: true
        Layout.rightMargin: 8
        Layout.topMargin: 4
        font.pixelSize: Theme.figureSize
        glyph: "locked"
        objectName: "freeze"
        placeholderText: qsTr("Freeze by pattern: features.*, !*.bias")
        text: table.parameters.patterns
        onEditingFinished: {
            if (text !== table.parameters.patterns)
                table.parameters.patterns = text;
            text = Qt.binding(() => table.parameters.patterns);
        }
    }
}
