pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.Menu {
    id: menu

    // Lists of actions and submenus, with a line between each list and the next.
    property var groups: []
    // As for a Command.
    property bool applies: true
    readonly property Component separator: MenuSeparator {}

    function hasAnyOf(entries: var): bool {
        return entries.some(entry => entry.applies ?? true);
    }

    implicitWidth: 280
    implicitHeight: list.contentHeight + topPadding + bottomPadding
    margins: 4
    overlap: 2
    padding: 4
    Component.onCompleted: {
        groups.forEach((group, index) => {
            const applies = Qt.binding(() => hasAnyOf(group) && groups.slice(0, index).some(hasAnyOf));
            if (index > 0)
                addItem(separator.createObject(contentItem, {applies: applies}) as Item);
            for (const entry of group)
                entry instanceof T.Menu ? addMenu(entry) : addAction(entry);
        });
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
