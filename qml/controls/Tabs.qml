pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

// Whoever uses it sets `current` on `picked`. Tabs for which there is no room go into a list at the end.
Item {
    id: tabs

    property var titles: []
    property int current: 0
    property color accent: Theme.blue
    property int padding: 10
    property real room: Infinity
    // The font is named so that the widths follow its size.
    readonly property var textWidths: titles.map(title => metrics.font.pixelSize > 0 ? Math.ceil(metrics.advanceWidth(title)) : 0)
    readonly property int leastPadding: 5
    readonly property int fittedPadding: Math.max(leastPadding, Math.min(padding, Math.floor((room - textWidths.reduce((a, b) => a + b, 0)) / 2 / Math.max(1, titles.length))))
    // The positions of those that have no room. The current one always has.
    readonly property var overflow: {
        const widths = textWidths.map(each => each + 2 * fittedPadding);
        let excess = widths.reduce((a, b) => a + b, 0) - room;
        excess += excess > 0 ? Theme.controlHeight : 0;
        const left = [];
        for (let i = widths.length - 1; i >= 0 && excess > 0; --i) {
            if (i !== current) {
                left.unshift(i);
                excess -= widths[i];
            }
        }
        return left;
    }

    signal picked(int index)

    implicitWidth: row.implicitWidth + (more.visible ? more.width : 0)
    implicitHeight: Theme.controlHeight + 4
    Accessible.role: Accessible.PageTabList

    FontMetrics {
        id: metrics

        font.family: Theme.textFamily
        font.pixelSize: Theme.textSize
    }
    Row {
        id: row

        Repeater {
            model: tabs.titles

            delegate: T.AbstractButton {
                id: tab

                required property int index
                required property string modelData

                implicitWidth: (tabs.textWidths[index] ?? 0) + 2 * tabs.fittedPadding
                height: tabs.height
                focusPolicy: Qt.TabFocus
                hoverEnabled: true
                objectName: `tab ${modelData}`
                text: modelData
                visible: tabs.overflow.indexOf(index) < 0
                Accessible.role: Accessible.PageTab
                onClicked: tabs.picked(index)

                background: Rectangle {
                    color: tab.visualFocus ? Theme.selection : "transparent"

                    Rectangle {
                        anchors.bottom: parent.bottom
                        width: tab.width
                        height: 2
                        color: tabs.accent
                        visible: tab.index === tabs.current
                    }
                }
                contentItem: Label {
                    color: tab.index === tabs.current || tab.hovered ? Theme.text : Theme.muted
                    horizontalAlignment: Text.AlignHCenter
                    text: tab.text
                }
            }
        }
    }
    Picker {
        id: more

        x: row.width
        y: 2
        titles: tabs.overflow.map(index => tabs.titles[index])
        current: -1
        flat: true
        glyph: "chevron-down"
        label: ""
        text: qsTr("More tabs")
        trailingGlyph: ""
        visible: titles.length > 0
        onPicked: index => tabs.picked(tabs.overflow[index])
    }
}
