pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// A button that drops a list of choices, or of plain titles. Whoever uses it sets `current` on `picked`.
Button {
    id: picker

    property list<choice> choices
    property list<string> titles: Array.from(choices, each => each.title)
    property list<string> notes: Array.from(choices, each => each.note)
    property int current: 0

    signal picked(int index)

    function pick(index: int): void {
        popover.close();
        picked(index);
    }

    showsTip: !popover.visible
    text: titles[current] ?? ""
    trailingGlyph: "chevron-down"
    Accessible.role: Accessible.ComboBox
    onClicked: popover.toggle()

    FontMetrics {
        id: metrics

        font.family: Theme.textFamily
        font.pixelSize: Theme.textSize
    }
    Popover {
        id: popover

        contentHeight: Math.min(picker.titles.length, 14) * Theme.controlHeight
        padding: 4
        onAboutToShow: {
            const widths = Array.from(picker.titles, (title, index) => metrics.advanceWidth(`${title}    ${picker.notes[index] ?? ""}`));
            contentWidth = Math.max(picker.width - 8, Math.min(560, Math.max(...widths) + 52));
            list.currentIndex = picker.current;
        }

        contentItem: ScrollList {
            id: list

            focus: true
            model: popover.visible ? picker.titles : []
            Keys.onReturnPressed: picker.pick(currentIndex)
            Keys.onSpacePressed: picker.pick(currentIndex)

            delegate: ListRow {
                id: row

                required property int index
                required property string modelData

                width: list.width
                height: Theme.controlHeight
                highlighted: list.currentIndex === index
                objectName: `choice ${index}`
                Accessible.name: modelData
                onClicked: picker.pick(index)
                onHoveredChanged: list.currentIndex = hovered ? index : list.currentIndex

                contentItem: RowLayout {
                    spacing: 6

                    IconItem {
                        colour: Theme.blue
                        name: row.index === picker.current ? "check" : ""
                    }
                    Label {
                        Layout.fillWidth: true
                        elide: Text.ElideMiddle
                        text: row.modelData
                    }
                    Aside {
                        text: picker.notes[row.index] ?? ""
                    }
                }
            }
        }
    }
}
