import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

// Whoever uses it sets `shown` on `picked`.
T.Slider {
    id: slider

    property real shown: 0

    signal picked(real number)

    implicitWidth: 120
    implicitHeight: Theme.controlHeight
    focusPolicy: Qt.StrongFocus
    snapMode: T.Slider.SnapAlways
    onMoved: picked(Number(value.toPrecision(10)))

    Binding on value {
        restoreMode: Binding.RestoreNone
        value: Math.max(slider.from, Math.min(slider.to, slider.shown))
        when: !slider.pressed
    }

    background: Rectangle {
        y: (slider.height - height) / 2
        width: slider.width
        height: 4
        color: Theme.line
        radius: 2
    }

    handle: Rectangle {
        x: slider.visualPosition * (slider.width - width)
        y: (slider.height - height) / 2
        implicitWidth: Math.round(16 * Theme.scale)
        implicitHeight: implicitWidth
        border.color: slider.visualFocus ? Theme.text : Theme.panel
        border.width: 2
        color: Theme.blue
        radius: width / 2
    }
}
