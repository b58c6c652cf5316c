import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

T.ApplicationWindow {
    id: root

    // Whether the picture is still changing by itself.
    readonly property bool moving: graphPane.canvas.moving

    width: Math.min(1500, Screen.desktopAvailableWidth)
    height: Math.min(900, Screen.desktopAvailableHeight)
    minimumWidth: 1000
    minimumHeight: 600
    color: Theme.background
    title: Workbench.document.isOpen ? `${Workbench.document.name} — Tensorscope` : "Tensorscope"

    header: TopBar {
        actions: windowActions
    }
    footer: StatusBar {
        visible: Workbench.document.isOpen
    }

    Actions {
        id: windowActions

        canvas: graphPane.canvas
        files: fileChooser
        onHelpRequested: help.toggle()
        onSearchRequested: sidePane.startSearch()
    }
    FileChooser {
        id: fileChooser

        window: root
    }
    Connections {
        function onReplaced(): void {
            graphPane.canvas.forceActiveFocus();
        }

        target: Workbench.document
    }
    ColumnLayout {
        anchors.fill: parent
        spacing: 0
        visible: !Workbench.document.isOpen

        Notice {
            Layout.alignment: Qt.AlignHCenter
            Layout.preferredWidth: 760
            Layout.topMargin: Theme.margin
            objectName: "startProblem"
            text: Workbench.problem
            onDismissed: Workbench.problem = ""
        }
        StartPage {
            Layout.fillHeight: true
            Layout.fillWidth: true
            actions: windowActions
        }
    }
    Splitter {
        anchors.fill: parent
        visible: Workbench.document.isOpen

        SidePane {
            id: sidePane

            T.SplitView.maximumWidth: 480
            T.SplitView.minimumWidth: 200
            T.SplitView.preferredWidth: 250
            files: fileChooser
            onSearchLeft: graphPane.canvas.forceActiveFocus()
        }
        Splitter {
            T.SplitView.fillWidth: true
            T.SplitView.minimumWidth: 360
            orientation: Qt.Vertical

            GraphPane {
                id: graphPane

                T.SplitView.fillHeight: true
                T.SplitView.minimumHeight: 200
                actions: windowActions
            }
            DrawerPane {
                T.SplitView.minimumHeight: 36
                T.SplitView.preferredHeight: root.height < 800 ? 140 : 168
            }
        }
        InspectorPane {
            T.SplitView.minimumWidth: 360
            T.SplitView.preferredWidth: root.width < 1400 ? 370 : 400
            actions: windowActions
        }
    }
    Activity {
        anchors.bottom: parent.bottom
        anchors.bottomMargin: Theme.margin
        anchors.horizontalCenter: parent.horizontalCenter
    }
    Help {
        id: help
    }
    DropArea {
        id: dropArea

        anchors.fill: parent
        onDropped: drop => Workbench.take(drop.hasUrls ? Workbench.pathOf(drop.urls[0]) : "")

        Rectangle {
            anchors.fill: parent
            anchors.margins: 6
            border.color: Theme.blue
            border.width: 2
            color: Theme.tinted(Theme.background, 0.8)
            radius: 10
            visible: dropArea.containsDrag

            Label {
                anchors.centerIn: parent
                font.pixelSize: 20
                text: Workbench.document.isOpen ? "Drop a model, an input or class names" : "Drop a model"
            }
        }
    }
}
