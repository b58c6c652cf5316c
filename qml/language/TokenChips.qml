pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// Tokens in a row that wraps, each tinted by its weight. Of more than fit, the last are in view.
ScrollArea {
    id: chips

    property list<tokenChip> tokens
    property tokenChip blank
    property color accent: Theme.blue
    property int current: -1
    property int mostRows: 3
    property string name

    signal picked(int index)

    implicitHeight: Math.min(flow.height, mostRows * (Theme.rowHeight + 1) - 4)
    contentHeight: flow.height
    interactive: contentHeight > height
    onContentHeightChanged: contentY = Math.max(0, contentHeight - implicitHeight)

    Flow {
        id: flow

        width: chips.width
        spacing: 4

        Repeater {
            model: chips.tokens.length

            delegate: T.AbstractButton {
                id: chip

                required property int index
                readonly property tokenChip token: chips.tokens[index] ?? chips.blank

                width: Math.min(implicitContentWidth + 10, flow.width)
                height: Theme.rowHeight - 3
                hoverEnabled: true
                objectName: `${chips.name} ${index}`
                text: token.text
                onClicked: chips.picked(index)

                background: Rectangle {
                    border.color: chip.index === chips.current ? chips.accent : chip.hovered ? Theme.edge : Theme.line
                    color: Qt.tint(Theme.raised, Theme.tinted(chips.accent, 0.55 * chip.token.weight))
                    radius: Theme.radius - 2
                }
                contentItem: Figure {
                    color: Theme.text
                    // A ligature would make a triangle of the "<|" in a special token.
                    font.preferShaping: false
                    horizontalAlignment: Text.AlignHCenter
                    text: chip.text
                }

                Tip {
                    text: chip.token.tip
                    visible: chip.hovered
                }
            }
        }
    }
}
