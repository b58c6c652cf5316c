import QtQuick
import Tensorscope.Views

// A place among `to` steps, which run from right to left as a backward pass does.
Slider {
    id: scrubber

    implicitWidth: 200
    LayoutMirroring.enabled: true
    accent: Theme.orange
    focusPolicy: Qt.TabFocus
    handleSize: 14
    stepSize: 1

    Rectangle {
        x: scrubber.visualPosition * scrubber.width
        y: (scrubber.height - height) / 2
        z: -0.5 // Between the track and the handle.
        width: scrubber.width - x
        height: 4
        color: scrubber.accent
        radius: 2
    }
}
