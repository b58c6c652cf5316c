pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

T.SplitView {
    id: splitter

    // A handle has been moved and let go.
    signal dragged

    onResizingChanged: {
        if (!resizing)
            dragged();
    }

    handle: Rectangle {
        id: handle

        implicitWidth: 1
        implicitHeight: 1
        color: T.SplitHandle.hovered || T.SplitHandle.pressed ? Theme.blue : Theme.line

        containmentMask: Item {
            x: splitter.orientation === Qt.Horizontal ? -3 : 0
            y: splitter.orientation === Qt.Horizontal ? 0 : -3
            width: Math.max(handle.width, 7)
            height: Math.max(handle.height, 7)
        }
    }
}
