import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// One tensor of a card, with its symbol and its figures.
Row {
    id: frame

    required property tileLabel about
    required property int section
    required property int index
    required property real side

    Label {
        width: 56
        height: frame.side
        color: Theme.muted
        font.pixelSize: Theme.titleSize
        horizontalAlignment: Text.AlignHCenter
        text: frame.about.joint
        visible: text !== ""
    }
    Column {
        spacing: 3

        TileItem {
            id: picture

            width: frame.side
            height: frame.side
            objectName: `tile ${frame.about.symbol}`
            section: frame.section
            tile: frame.index
            Accessible.role: Accessible.Chart
            Accessible.name: `${symbol.text}: ${frame.about.caption} ${Array.from(numbers).join(", ")}`

            Tip {
                delay: 0
                text: picture.pointed
                // A tile leaves its window before it is deleted.
                visible: text !== "" && picture.Window.window !== null
            }
        }
        RowLayout {
            width: frame.side
            height: Math.round(34 * Theme.scale)
            spacing: 3

            FormulaItem {
                id: symbol

                Layout.maximumWidth: frame.side * 0.4
                notation: frame.about.symbol
                pixelSize: Theme.leadSize
                visible: !frame.about.symbol.startsWith("\\")
            }
            ColumnLayout {
                spacing: 0

                Figure {
                    Layout.fillWidth: true
                    color: Theme.text
                    font.pixelSize: Theme.tinySize
                    fontSizeMode: Text.HorizontalFit
                    minimumPixelSize: 9
                    objectName: `caption ${frame.about.symbol}`
                    text: frame.about.caption
                }
                Figure {
                    Layout.fillWidth: true
                    font.pixelSize: Theme.tinySize
                    text: symbol.visible ? picture.range : symbol.text
                    visible: text !== ""
                }
            }
        }
    }
}
