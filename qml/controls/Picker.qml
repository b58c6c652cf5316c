pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// A button that drops a list of choices, each {title, note}. Whoever uses it sets `current` on `picked`.
Button {
    id: picker

    property var choices: []
    property int current: 0

    signal picked(int index)

    function pick(index: int): void {
        popover.close();
        picked(index);
    }

    showsTip: !popover.visible
    text: choices[current] ? choices[current].title : ""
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

        contentHeight: Math.min(picker.choices.length, 14) * Theme.controlHeight
        padding: 4
        onAboutToShow: {
            const widths = picker.choices.map(each => metrics.advanceWidth(`${each.title}    ${each.note ?? ""}`));
            contentWidth = Math.max(picker.width - 8, Math.min(560, Math.max(...widths) + 52));
            list.currentIndex = picker.current;
        }

        contentItem: ScrollList {
            id: list

            focus: true
            model: popover.visible ? picker.choices : []
            Keys.onReturnPressed: picker.pick(currentIndex)
            Keys.onSpacePressed: picker.pick(currentIndex)

            delegate: ListRow {
                id: row

                required property int index
                required property var modelData

                width: list.width
                height: Theme.controlHeight
                highlighted: list.currentIndex === index
                objectName: `choice ${index}`
                Accessible.name: modelData.title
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
                        text: row.modelData.title
                    }
                    Label {
                        color: Theme.muted
                        font.pixelSize: Theme.figureSize
                        text: row.modelData.note ?? ""
                    }
                }
            }
        }
    }
}
