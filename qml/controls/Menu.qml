pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.Menu {
    id: menu

    // Lists of actions and submenus, with a line between each list and the next.
    property var groups: []
    readonly property Component separator: MenuSeparator {}

    implicitWidth: 280
    implicitHeight: list.contentHeight + topPadding + bottomPadding
    margins: 4
    overlap: 2
    padding: 4
    Component.onCompleted: {
        for (const group of groups) {
            if (count > 0)
                addItem(separator.createObject(contentItem) as Item);
            for (const entry of group)
                entry instanceof T.Menu ? addMenu(entry) : addAction(entry);
        }
    }

    background: Surface {}
    contentItem: ListView {
        id: list

        currentIndex: menu.currentIndex
        interactive: false
        model: menu.contentModel
    }
    delegate: MenuItem {}
}
