import QtQuick
import Tensorscope.Views

// A column that scrolls, and keeps whatever has the focus in view.
ScrollArea {
    id: page

    default property alias parts: column.data
    property alias spacing: column.spacing
    readonly property real room: column.width
    readonly property Item focused: Window.activeFocusItem

    function reveal(item: Item, top: real, extent: real): void {
        const y = item.mapToItem(column, 0, top).y;
        contentY = Math.max(0, Math.min(Math.max(contentY, y + extent + Theme.gap - height), y - Theme.gap, contentHeight - height));
    }

    contentHeight: column.implicitHeight + Theme.margin
    onFocusedChanged: {
        let owner = focused;
        while (owner && owner !== column)
            owner = owner.parent;
        if (owner && focused.height < height / 2)
            reveal(focused, 0, focused.height);
    }

    Column {
        id: column

        x: Theme.margin
        width: page.width - 2 * Theme.margin
        spacing: Theme.gap
    }
}
