import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

Item {
    id: pane

    required property Actions actions
    readonly property GraphItem canvas: graph

    GraphItem {
        id: graph

        anchors.fill: parent
        anchors.topMargin: trail.visible ? trail.height : 0
        buttons: Qt.rect(0, zoomBar.y - y, zoomBar.x + zoomBar.width, zoomBar.height + 12)
        focus: true
        minimap: Qt.rect(map.x, map.y - y, map.width, map.height)
        objectName: "graph"
        // GraphAccess.cpp says the rest, but a window lists only the items that have a role here.
        Accessible.role: Accessible.List
        Keys.onDownPressed: Workbench.graph.followEdge(1)
        Keys.onLeftPressed: Workbench.graph.moveSideways(-1)
        Keys.onReturnPressed: pane.actions.toggleGroup.trigger()
        Keys.onRightPressed: Workbench.graph.moveSideways(1)
        Keys.onUpPressed: Workbench.graph.followEdge(-1)
        onMenuRequested: menu.popup()
        onMoved: {
            Workbench.workspace.view = view;
            Workbench.workspace.zoom = zoom;
        }
    }
    PointerTip {
        drawing: graph
    }
    Hint {
        anchors.centerIn: parent
        text: Workbench.playground.document.notation === ScriptDocument.Python ? qsTr("Run the text (Ctrl+Enter), and its graph appears here.") : qsTr("The graph of what you type appears here.")
        visible: Workbench.playground.document.active && !Workbench.document.isOpen && !Workbench.playground.script.running
    }
    TrailBar {
        id: trail

        width: pane.width
        actions: pane.actions
    }
    Connections {
        function onCameraRestored(corner: point, zoom: real): void {
            graph.lookFrom(corner, zoom);
        }

        target: Workbench.workspace
    }
    OriginCard {
        x: pane.width - width - 12
        y: notices.y + (notices.height > 0 ? notices.height + Theme.gap : 2)
        z: 1
        side: Math.round(Math.max(120, Math.min(260, pane.height * 0.36)))
    }
    SumCard {
        x: pane.width - width - 10
        y: graph.y + 10
        z: 2
        width: Math.min(pane.width - 20, Math.round(330 * Theme.scale))
        tallest: graph.height - 20
    }
    Notices {
        id: notices

        x: Math.round((pane.width - width) / 2)
        y: graph.y + 10
        z: 2
        width: Math.min(640, pane.width - 20)
        actions: pane.actions
    }
    Rectangle {
        id: zoomBar

        objectName: "zoomBar"
        anchors.bottom: parent.bottom
        anchors.left: parent.left
        anchors.margins: 12
        width: zoomButtons.width + 4
        height: zoomButtons.height + 4
        border.color: Theme.line
        color: Theme.panel
        radius: Theme.panelRadius

        RowLayout {
            id: zoomButtons

            anchors.centerIn: parent
            spacing: 0

            IconButton {
                action: pane.actions.zoomOut
                glyph: "zoom-out"
            }
            SmallFigure {
                Layout.preferredWidth: 38
                horizontalAlignment: Text.AlignHCenter
                text: graph.zoom < 0.01 ? "<1%" : `${Math.round(graph.zoom * 100)}%`
            }
            IconButton {
                action: pane.actions.zoomIn
                glyph: "zoom-in"
            }
            IconButton {
                action: pane.actions.fit
                glyph: "fit"
            }
        }
    }
    Rectangle {
        id: map

        anchors.bottom: parent.bottom
        anchors.margins: 12
        anchors.right: parent.right
        width: pane.width < 600 ? 56 : 84
        height: Math.round(Math.min(220, pane.height * 0.36))
        border.color: Theme.line
        color: Theme.panel
        radius: Theme.panelRadius
        visible: overview.needed && Workbench.document.isOpen

        MinimapItem {
            id: overview

            anchors.fill: parent
            anchors.margins: 7
            objectName: "minimap"
            opacity: 0.8
            view: graph.view
            Accessible.role: Accessible.Canvas
            Accessible.name: qsTr("Minimap")
            onPicked: place => graph.centreOn(place)
        }
    }
    Menu {
        id: menu

        readonly property T.Action copyName: T.Action {
            enabled: Workbench.selection.entry >= 0
            text: qsTr("Copy the tensor's name")
            onTriggered: Workbench.copy(Workbench.inspector.tensorName)
        }

        groups: [
            [pane.actions.breakpoint, pane.actions.toggleGroup, copyName],
            [pane.actions.watch, pane.actions.changing.edit, pane.actions.exporting.mark, pane.actions.exporting.cut],
            [pane.actions.expandAll, pane.actions.collapseAll, pane.actions.fit]
        ]
        implicitWidth: 330
    }
}
