import QtQml
import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

// A place among `to` steps, which run from right to left as a backward pass does. Whoever uses it sets `place`.
T.Slider {
    id: scrubber

    property int place: 0

    signal picked(int place)

    implicitWidth: 200
    implicitHeight: Theme.controlHeight
    LayoutMirroring.enabled: true
    focusPolicy: Qt.TabFocus
    snapMode: T.Slider.SnapAlways
    stepSize: 1
    onMoved: picked(value)

    Binding on value {
        restoreMode: Binding.RestoreNone
        value: Math.min(scrubber.place, scrubber.to)
        when: !scrubber.pressed
    }
    background: Rectangle {
        y: (scrubber.height - height) / 2
        width: scrubber.width
        height: 4
        color: Theme.line
        radius: 2

        Rectangle {
            x: scrubber.visualPosition * scrubber.width
            width: scrubber.width - x
            height: 4
            color: Theme.orange
            radius: 2
        }
    }
    handle: Rectangle {
        x: scrubber.visualPosition * (scrubber.width - width)
        y: (scrubber.height - height) / 2
        implicitWidth: 14
        implicitHeight: 14
        border.color: scrubber.visualFocus ? Theme.text : Theme.panel
        border.width: 2
        color: Theme.orange
        radius: 7
    }
}
