import QtQuick
import Tensorscope.App
import Tensorscope.Views

// One tensor of a card, under its symbol and its figures.
Row {
    id: frame

    required property tileLabel about
    required property int section
    required property int index
    required property real side
    required property real room
    readonly property int labelHeight: Math.round(20 * Theme.scale)

    Label {
        width: Math.round(48 * Theme.scale)
        color: Theme.muted
        font.pixelSize: Theme.titleSize
        text: frame.about.joint
        topPadding: frame.labelHeight
        visible: text !== ""
    }
    Column {
        spacing: 2

        Row {
            height: frame.labelHeight
            spacing: 4

            FormulaItem {
                id: symbol

                anchors.verticalCenter: parent.verticalCenter
                width: Math.min(implicitWidth, frame.side)
                notation: frame.about.label
                pixelSize: Theme.leadSize
            }
            SmallFigure {
                anchors.verticalCenter: parent.verticalCenter
                objectName: `caption ${frame.about.symbol}`
                text: frame.about.caption
            }
        }
        TileItem {
            id: picture

            activeFocusOnTab: hasSums || activeFocus
            objectName: `tile ${frame.about.symbol}`
            room: frame.room
            section: frame.section
            side: frame.side
            tile: frame.index
            Accessible.role: Accessible.Chart
            Accessible.name: `${symbol.text}: ${frame.about.caption} ${Array.from(numbers).join(", ") || range}`
            Accessible.description: hasSums ? qsTr("The arrow keys show each cell's sum.") : ""
            Keys.onDownPressed: move(0, 1)
            Keys.onLeftPressed: move(-1, 0)
            Keys.onRightPressed: move(1, 0)
            Keys.onUpPressed: move(0, -1)

            Tip {
                delay: 0
                text: picture.pointed
                // A tile leaves its window before it is deleted.
                visible: text !== "" && picture.Window.window !== null
            }
        }
    }
}
