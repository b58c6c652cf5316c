import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// A tensor's heatmaps, with their controls, its distribution and its statistics.
ColumnLayout {
    id: panel

    required property TensorProbe probe
    required property Actions actions
    readonly property bool single: probe.plane >= 0

    spacing: Theme.gap

    RowLayout {
        spacing: 2
        visible: panel.single

        IconButton {
            action: panel.actions.allChannels
            glyph: "grid"
            objectName: "allChannels"
            visible: panel.probe.planeCount > 1
        }
        IconButton {
            action: panel.actions.previousChannel
            glyph: "chevron-left"
            visible: panel.probe.planeCount > 1
        }
        IconButton {
            action: panel.actions.nextChannel
            glyph: "chevron-right"
            visible: panel.probe.planeCount > 1
        }
        Figure {
            Layout.fillWidth: true
            color: Theme.text
            objectName: "planeText"
            text: panel.probe.cellText || panel.probe.planeText
        }
        Button {
            flat: true
            glyph: heatmap.plane.zoomed ? "fit" : "zoom-in"
            objectName: "numbers"
            text: heatmap.plane.zoomed ? "Fit" : "Numbers"
            onClicked: heatmap.plane.zoomed ? heatmap.plane.fit() : heatmap.plane.showNumbers()
        }
    }
    Heatmap {
        id: heatmap

        Layout.fillHeight: true
        Layout.fillWidth: true
        Layout.maximumHeight: width * (!panel.single && panel.probe.planeCount > 16 ? 1.25 : 1)
        Layout.minimumHeight: 100
        Layout.preferredHeight: 1000
        probe: panel.probe
    }
    Legend {
        probe: panel.probe
    }
    RowLayout {
        spacing: 4

        Picker {
            choices: [{title: "Shared scale"}, {title: "Own scales"}]
            current: panel.probe.sharedScale ? 0 : 1
            label: current === 0 ? "Shared" : "Own"
            tip: "Whether all channels share one colour scale"
            visible: panel.probe.planeCount > 1
            onPicked: index => panel.probe.sharedScale = index === 0
        }
        Picker {
            choices: [{title: "Index"}, {title: "Strongest", note: "mean magnitude"}, {title: "Weakest", note: "mean magnitude"}, {title: "Peak", note: "greatest value"}]
            current: panel.probe.order
            objectName: "order"
            tip: "The order of the channels"
            visible: panel.probe.planeCount > 1
            onPicked: index => panel.probe.order = index
        }
        Button {
            checked: panel.probe.overlay
            objectName: "overlay"
            text: "Over input"
            visible: panel.probe.canOverlay
            onClicked: panel.probe.overlay = !panel.probe.overlay
        }
        Item {
            Layout.fillWidth: true
        }
        IconButton {
            glyph: "sliders"
            objectName: "axes"
            text: "Axes and slice"
            onClicked: axes.toggle()

            AxesEditor {
                id: axes

                probe: panel.probe
            }
        }
        IconButton {
            glyph: "export"
            text: "Export"
            onClicked: exports.popup()

            Menu {
                id: exports

                implicitWidth: 310

                MenuItem {
                    action: panel.actions.exportValues
                }
                MenuItem {
                    action: panel.actions.exportPicture
                }
            }
        }
    }
    Histogram {
        Layout.topMargin: 4
        bins: panel.probe.histogram
    }
    Heading {
        Layout.topMargin: 4
        text: "Statistics"
    }
    StatisticsRow {
        figures: panel.probe.statistics
    }
    Item {
        Layout.fillHeight: true
    }
}
