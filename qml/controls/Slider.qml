import QtQuick
import QtQuick.Templates as T
import Tensorscope.Views

// Whoever uses it sets `shown` on `picked`.
T.Slider {
    id: slider

    property real shown: 0
    property color accent: Theme.blue
    property int handleSize: Math.round(16 * Theme.scale)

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
        implicitWidth: slider.handleSize
        implicitHeight: implicitWidth
        border.color: slider.visualFocus ? Theme.text : Theme.panel
        border.width: 2
        color: slider.accent
        radius: width / 2
    }
}
