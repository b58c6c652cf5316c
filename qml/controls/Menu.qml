pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.Menu {
    id: menu

    implicitWidth: 280
    implicitHeight: list.contentHeight + topPadding + bottomPadding
    margins: 4
    overlap: 2
    padding: 4

    background: Surface {}
    contentItem: ListView {
        id: list

        currentIndex: menu.currentIndex
        interactive: false
        model: menu.contentModel
    }
    delegate: MenuItem {}
}
