import QtQuick
import Tensorscope.App

// Follows `source`, but not through the half-way states of a program's new trace, so that what is built of `value` is
// not torn down and built again at every key.
QtObject {
    property var source
    property var value: source
    readonly property bool held: Workbench.playground.trace.settling

    // Assigning ends the binding, which is only for the start.
    onHeldChanged: value = source
    onSourceChanged: {
        if (!held)
            value = source;
    }
}
