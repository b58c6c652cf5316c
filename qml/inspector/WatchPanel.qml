pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The pinned tensors and cells. A row goes to its layer.
ScrollList {
    id: list

    property watchRow blank
    readonly property list<watchRow> items: Workbench.watches.items

    activeFocusOnTab: true
    model: items.length
    objectName: "watches"

    Keys.onReturnPressed: Workbench.watches.show(currentIndex)

    delegate: ListRow {
        id: row

        required property int index
        readonly property watchRow watch: list.items[index] ?? list.blank

        width: list.width - 8
        height: Theme.rowHeight + 14
        focusRing: list.activeFocus && list.currentIndex === index
        objectName: `watch ${index}`
        text: `${watch.name}: ${watch.headline}`

        onClicked: Workbench.watches.show(index)

        contentItem: RowLayout {
            spacing: 10

            PictureItem {
                Layout.preferredHeight: row.height - 8
                Layout.preferredWidth: row.height - 8
                picture: row.watch.picture
                radius: 4
                stretched: true
            }
            Column {
                id: words

                Layout.fillWidth: true

                Label {
                    width: words.width
                    elide: Text.ElideLeft
                    text: row.watch.name
                }
                SmallFigure {
                    color: row.watch.alarming ? Theme.red : Theme.muted
                    text: row.watch.range || qsTr("Not computed")
                }
            }
            Figure {
                color: Theme.orange
                text: row.watch.gradient
            }
            Figure {
                text: row.watch.was
            }
            Figure {
                color: Theme.text
                text: row.watch.headline
            }
            IconButton {
                glyph: "close"
                text: qsTr("Stop watching")

                onClicked: Workbench.watches.remove(row.index)
            }
        }
    }
}
