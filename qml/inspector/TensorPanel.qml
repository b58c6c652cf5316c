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
    readonly property TensorProbe gradient: Workbench.inspector.gradient
    readonly property bool paired: gradient.ready
    readonly property bool showsHead: Workbench.head.title !== ""
    readonly property bool quantised: probe.quantisation.length > 0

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
            text: heatmap.plane.zoomed ? qsTr("Fit") : qsTr("Numbers")
            onClicked: heatmap.plane.zoomed ? heatmap.plane.fit() : heatmap.plane.showNumbers()
        }
    }
    SliceBar {
        Layout.fillWidth: true
        probe: panel.probe
    }
    Hint {
        text: Workbench.inspector.gradientNote
        visible: text !== "" && !panel.paired
    }
    GridLayout {
        Layout.maximumHeight: panel.width * (!panel.single && panel.probe.planeCount > 16 ? 1.25 : panel.paired && panel.single ? 0.5 : 1) + (panel.paired ? 64 : 22)
        Layout.minimumHeight: 130
        Layout.preferredHeight: 1000
        columnSpacing: 12
        columns: panel.paired ? 2 : 1
        rowSpacing: 6

        Heading {
            Layout.fillWidth: true
            Layout.preferredWidth: 160
            text: qsTr("Value")
            visible: panel.paired
        }
        Heading {
            Layout.fillWidth: true
            Layout.preferredWidth: 160
            color: Theme.orange
            objectName: "gradientNote"
            text: Workbench.inspector.gradientNote
            visible: panel.paired
        }
        Heatmap {
            id: heatmap

            Layout.fillHeight: true
            Layout.fillWidth: true
            Layout.preferredWidth: 160
            probe: panel.probe
            twinPlane: second.plane
            twinPlanes: second.planes
        }
        Heatmap {
            id: second

            Layout.fillHeight: true
            Layout.fillWidth: true
            Layout.preferredWidth: 160
            prefix: "gradient "
            probe: panel.gradient
            twinPlane: heatmap.plane
            twinPlanes: heatmap.planes
            visible: panel.paired
        }
        Legend {
            Layout.fillHeight: false
            Layout.preferredWidth: 160
            colourScale: panel.probe.legend
        }
        Legend {
            Layout.fillHeight: false
            Layout.preferredWidth: 160
            colourScale: panel.gradient.legend
            visible: panel.paired
        }
        Figure {
            Layout.columnSpan: panel.paired ? 2 : 1
            Layout.preferredWidth: 0
            Layout.fillWidth: true
            color: Theme.orange
            objectName: "gradientCell"
            text: `∇ ${panel.gradient.cellText}`
            visible: panel.paired && panel.gradient.cellText !== ""
        }
    }
    RowLayout {
        spacing: 4

        Picker {
            titles: [qsTr("Shared scale"), qsTr("Own scales")]
            current: panel.probe.sharedScale ? 0 : 1
            label: !panel.probe.canOverlay || panel.width >= 440 ? text : current === 0 ? qsTr("Shared") : qsTr("Own")
            tip: qsTr("Whether all channels share one colour scale")
            visible: panel.probe.planeCount > 1
            onPicked: index => panel.probe.sharedScale = index === 0
        }
        Picker {
            titles: [qsTr("Index"), qsTr("Strongest"), qsTr("Weakest"), qsTr("Peak")]
            notes: ["", qsTr("mean magnitude"), qsTr("mean magnitude"), qsTr("greatest value")]
            current: panel.probe.order
            objectName: "order"
            prefix: panel.probe.canOverlay && panel.width < 400 ? "" : qsTr("Sort")
            tip: qsTr("The order of the channels")
            visible: panel.probe.planeCount > 1
            onPicked: index => panel.probe.order = index
        }
        Button {
            checked: panel.probe.overlay
            objectName: "overlay"
            text: qsTr("Over input")
            visible: panel.probe.canOverlay
            onClicked: panel.probe.overlay = !panel.probe.overlay
        }
        Item {
            Layout.fillWidth: true
        }
        IconButton {
            glyph: "sliders"
            objectName: "axes"
            text: qsTr("Axes and slice")
            onClicked: axes.toggle()

            AxesEditor {
                id: axes

                probe: panel.probe
            }
        }
        IconButton {
            glyph: "export"
            text: qsTr("Export")
            onClicked: exports.popup()

            Menu {
                id: exports

                implicitWidth: 310

                MenuItem {
                    action: panel.actions.exporting.exportValues
                }
                MenuItem {
                    action: panel.actions.exporting.exportPicture
                }
                MenuItem {
                    enabled: Workbench.inspector.probe.canBeSound
                    text: qsTr("Export sound as .wav…")
                    onTriggered: panel.actions.files.saveSound(Workbench.inspector.probe)
                }
                MenuItem {
                    enabled: panel.paired
                    text: qsTr("Export gradient as .npy…")
                    onTriggered: panel.actions.files.saveValues(panel.gradient)
                }
            }
        }
    }
    BrushBar {
        actions: panel.actions.changing
        visible: Workbench.changes.painting
    }
    CellActions {
        actions: panel.actions
        visible: (panel.single || panel.paired) && !Workbench.changes.painting && Workbench.inspector.tab !== Inspector.Attention
    }
    HeadPanel {
        Layout.fillHeight: false
        actions: panel.actions
        visible: panel.showsHead
    }
    Histogram {
        Layout.topMargin: 4
        accent: panel.paired ? Theme.orange : Theme.blue
        bins: (panel.paired ? panel.gradient : panel.probe).histogram
        visible: !panel.showsHead && (!panel.paired || Window.height >= 860)
    }
    RowLayout {
        Layout.fillHeight: false
        Layout.topMargin: 4
        visible: !panel.showsHead

        Heading {
            Layout.fillWidth: true
            text: qsTr("Statistics")
        }
        Picker {
            titles: [qsTr("Integers"), qsTr("Real values")]
            notes: ["", qsTr("(integer − zero point) × scale")]
            current: panel.probe.realValues ? 1 : 0
            objectName: "realValues"
            tip: qsTr("How a quantised tensor is drawn, summarised and exported")
            visible: panel.quantised
            onPicked: index => panel.probe.realValues = index === 1
        }
    }
    StatisticsRow {
        figures: panel.probe.statistics
        gradients: panel.gradient.statistics
        visible: !panel.showsHead
    }
    StatisticsRow {
        figures: panel.probe.quantisation
        visible: panel.quantised
    }
    Item {
        Layout.fillHeight: true
    }
}
