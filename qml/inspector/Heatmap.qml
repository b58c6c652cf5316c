import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A probe's grid of planes, or the one that was chosen.
Item {
    id: heatmap

    required property TensorProbe probe
    // Of another heatmap, which scrolls and zooms with this one.
    property PlaneItem twinPlane
    property PlaneGridItem twinPlanes
    property string prefix
    readonly property PlaneItem plane: single
    readonly property PlaneGridItem planes: grid

    z: 1

    PlaneGridItem {
        id: grid

        anchors.fill: parent
        objectName: `${heatmap.prefix}planes`
        twin: heatmap.twinPlanes
        probe: heatmap.probe
        visible: heatmap.probe.plane < 0
        Accessible.role: Accessible.Chart
        Accessible.name: qsTr("Channels")
        onVisibleChanged: {
            if (!visible && focus)
                single.forceActiveFocus();
        }
    }
    PlaneItem {
        id: single

        anchors.fill: parent
        objectName: `${heatmap.prefix}plane`
        twin: heatmap.twinPlane
        probe: heatmap.probe
        visible: !grid.visible
        Accessible.role: Accessible.Chart
        Accessible.name: qsTr("Channel %1").arg(heatmap.probe.planeText)
        Accessible.description: heatmap.probe.cellText
    }
    PointerTip {
        drawing: grid
    }
    PointerTip {
        drawing: single
    }
}
