import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// One tensor of a card, with its symbol and its figures.
Row {
    id: tile

    // {symbol, caption, joint}
    required property var about
    required property int section
    required property int index
    required property real side

    Label {
        width: 56
        height: tile.side
        color: Theme.muted
        font.pixelSize: Theme.titleSize
        horizontalAlignment: Text.AlignHCenter
        text: tile.about.joint
        visible: text !== ""
    }
    Column {
        spacing: 3

        TileItem {
            id: picture

            width: tile.side
            height: tile.side
            objectName: `tile ${tile.about.symbol}`
            section: tile.section
            tile: tile.index
            Accessible.role: Accessible.Chart
            Accessible.name: `${symbol.text}: ${tile.about.caption} ${numbers.join(", ")}`

            Tip {
                delay: 0
                text: picture.pointed
                visible: text !== ""
            }
        }
        RowLayout {
            width: tile.side
            height: 34
            spacing: 3

            FormulaItem {
                id: symbol

                Layout.maximumWidth: tile.side * 0.4
                notation: tile.about.symbol
                pixelSize: 15
                visible: !tile.about.symbol.startsWith("\\")
            }
            ColumnLayout {
                spacing: 0

                Figure {
                    Layout.fillWidth: true
                    color: Theme.text
                    font.pixelSize: 10
                    objectName: `caption ${tile.about.symbol}`
                    text: tile.about.caption
                }
                Figure {
                    Layout.fillWidth: true
                    font.pixelSize: 10
                    text: symbol.visible ? picture.range : symbol.text
                    visible: text !== ""
                }
            }
        }
    }
}
