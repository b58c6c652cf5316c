import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

T.MenuItem {
    id: item

    property string label: text
    property bool ticked: checked
    // A Menu cannot be named here, as it is made of these.
    readonly property var owner: subMenu ?? action
    readonly property bool applies: owner?.applies ?? true

    implicitWidth: 200
    implicitHeight: applies ? Theme.controlHeight : 0
    focusPolicy: applies ? Qt.StrongFocus : Qt.NoFocus
    horizontalPadding: Theme.gap
    hoverEnabled: true
    opacity: enabled ? 1 : 0.4
    visible: applies
    Accessible.name: label

    background: Rectangle {
        color: item.highlighted ? Theme.selection : "transparent"
        radius: Theme.radius - 1
    }
    contentItem: RowLayout {
        spacing: 6

        IconItem {
            colour: Theme.blue
            name: item.ticked ? "check" : ""
        }
        Label {
            Layout.fillWidth: true
            elide: Text.ElideMiddle
            text: item.label
        }
        Aside {
            text: item.action && item.action.shortcut ? item.action.shortcut : ""
        }
        IconItem {
            colour: Theme.muted
            name: "chevron-right"
            visible: item.subMenu !== null
        }
    }
}
