import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A probe's grid of planes, or the one that was chosen.
Item {
    id: heatmap

    required property TensorProbe probe
    readonly property PlaneItem plane: single

    z: 1

    PlaneGridItem {
        id: grid

        anchors.fill: parent
        objectName: "planes"
        probe: heatmap.probe
        visible: heatmap.probe.plane < 0
        Accessible.role: Accessible.Chart
        Accessible.name: "Channels"
        onVisibleChanged: {
            if (!visible && focus)
                single.forceActiveFocus();
        }
    }
    PlaneItem {
        id: single

        anchors.fill: parent
        objectName: "plane"
        probe: heatmap.probe
        visible: !grid.visible
        Accessible.role: Accessible.Chart
        Accessible.name: `Channel ${heatmap.probe.planeText}`
        Accessible.description: heatmap.probe.cellText
    }
    PointerTip {
        drawing: grid
    }
    PointerTip {
        drawing: single
    }
}
