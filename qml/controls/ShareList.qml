pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Classes or tokens, each over a bar as long as its share.
Column {
    id: list

    property list<shareRow> rows
    property shareRow blank
    // The number of the one that is framed.
    property int chosen: -1
    // Of the first bar.
    property color accent: Theme.green
    property string name
    property string tip
    // A button for the row under the pointer.
    property string actionGlyph
    property string actionText

    signal picked(int number)
    signal acted(int index)

    spacing: 2
    visible: rows.length > 0

    Repeater {
        model: list.rows.length

        delegate: ListRow {
            id: row

            required property int index
            readonly property shareRow about: list.rows[index] ?? list.blank

            width: list.width
            implicitHeight: 24
            focusPolicy: Qt.TabFocus
            objectName: `${list.name} ${index}`
            Accessible.name: `${about.name}, ${about.share}`
            Keys.onRightPressed: {
                if (list.actionGlyph !== "")
                    list.acted(index);
            }
            onClicked: list.picked(about.number)

            Tip {
                text: list.tip
                visible: row.hovered && !button.hovered && text !== ""
            }
            Rectangle {
                anchors.fill: parent
                border.color: Theme.orange
                color: "transparent"
                radius: Theme.radius - 1
                visible: row.about.number === list.chosen
            }
            Rectangle {
                width: Math.max(2, row.width * row.about.probability)
                height: row.height
                color: Theme.tinted(row.index === 0 ? list.accent : Theme.muted, 0.22)
                radius: Theme.radius - 1
            }
            RowLayout {
                anchors.fill: parent
                anchors.leftMargin: Theme.gap
                anchors.rightMargin: Theme.gap

                Label {
                    Layout.fillWidth: true
                    text: row.about.name
                }
                IconButton {
                    id: button

                    implicitHeight: 22
                    focusPolicy: Qt.NoFocus
                    glyph: list.actionGlyph
                    objectName: `take ${row.index}`
                    opacity: row.hovered || row.visualFocus ? 1 : 0
                    text: list.actionText
                    visible: glyph !== ""
                    onClicked: list.acted(row.index)
                }
                Figure {
                    color: Theme.text
                    text: row.about.share
                }
            }
        }
    }
}
