pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

// Whoever uses it sets `current` on `picked`.
Item {
    id: tabs

    property var titles: []
    property int current: 0
    property color accent: Theme.blue
    property int padding: 10

    signal picked(int index)

    implicitWidth: row.implicitWidth
    implicitHeight: Theme.controlHeight + 4
    Accessible.role: Accessible.PageTabList

    Row {
        id: row

        Repeater {
            model: tabs.titles

            delegate: T.AbstractButton {
                id: tab

                required property int index
                required property string modelData

                implicitWidth: implicitContentWidth + 2 * tabs.padding
                height: tabs.height
                focusPolicy: Qt.TabFocus
                hoverEnabled: true
                objectName: `tab ${modelData}`
                text: modelData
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
}
