import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

Rectangle {
    id: bar

    required property Actions actions
    readonly property MainMenu menus: mainMenu
    readonly property bool roomy: width >= 1480 * Theme.scale
    // A script's passes need little of the right side, and a beginner needs the words.
    readonly property bool teaches: Workbench.playground.document.active && width >= 1340
    readonly property bool tight: width < 1250 * Theme.scale

    implicitHeight: Theme.controlHeight + 18
    color: Theme.panel

    RowLayout {
        id: start

        anchors.verticalCenter: parent.verticalCenter
        x: 12
        spacing: Theme.gap

        IconItem {
            Layout.preferredHeight: 20
            Layout.preferredWidth: 20
            name: "tensorscope"
        }
        Label {
            font.weight: Font.DemiBold
            text: "Tensorscope"
            visible: bar.width >= 1700 * Theme.scale
        }
        MainMenu {
            id: mainMenu

            actions: bar.actions
            visible: !Workbench.preferences.presenting || !bar.tight
        }
        Tabs {
            Layout.preferredHeight: bar.height - 2
            current: Workbench.playground.document.mode
            titles: [qsTr("Model"), qsTr("Playground"), qsTr("Lessons")]
            onPicked: index => Workbench.playground.document.mode = index
        }
    }
    RowLayout {
        id: transport

        anchors.verticalCenter: parent.verticalCenter
        x: Math.round(Math.max(start.x + start.width + Theme.gap, Math.min((bar.width - width) / 2, end.x - width - Theme.margin)))
        spacing: 6
        visible: bar.actions.runs

        Button {
            action: bar.actions.forward
            glyph: "play"
            highlighted: !Workbench.runner.goesBackward
            label: bar.width < 1130 ? "" : text
            objectName: "forward"
        }
        Button {
            accent: Theme.orange
            action: bar.actions.backward
            glyph: "play-back"
            highlighted: Workbench.runner.goesBackward
            label: bar.width < 1130 ? "" : text
        }
        Rectangle {
            Layout.leftMargin: 3
            Layout.preferredHeight: 18
            Layout.preferredWidth: 1
            Layout.rightMargin: 3
            color: Theme.line
        }
        Button {
            action: bar.actions.stepBack
            glyph: "step-back"
            label: bar.roomy || bar.teaches ? text : ""
        }
        Button {
            action: bar.actions.step
            glyph: "step"
        }
        Button {
            action: bar.actions.stepInto
            glyph: "step-into"
            label: bar.roomy ? text : ""
        }
        IconButton {
            action: bar.actions.stop
            glyph: "restart"
        }
    }
    RowLayout {
        id: end

        anchors.verticalCenter: parent.verticalCenter
        x: bar.width - width - 12
        spacing: 6

        Picker {
            titles: Array.from(Workbench.graph.metrics)
            current: Workbench.graph.metric
            enabled: Workbench.comparison.against === ""
            label: enabled ? text : qsTr("Error")
            objectName: "metric"
            prefix: bar.roomy ? qsTr("Colour by") : ""
            tip: qsTr("What the graph is coloured by")
            visible: Workbench.document.isOpen && !bar.tight && Workbench.playground.document.mode !== ScriptDocument.Lessons
            onPicked: index => Workbench.graph.metric = index
        }
        Picker {
            Layout.maximumWidth: Math.max(150, Math.min(340, bar.width - start.width - (transport.visible ? transport.width : 0) - (bar.tight ? 70 : (bar.roomy ? 240 : 170) * Theme.scale) - (precision.visible ? precision.width + end.spacing : 0)))
            choices: Workbench.devices.items
            current: Array.from(choices).findIndex(device => device.id === Workbench.devices.current)
            glyph: "breakpoint"
            glyphColour: Theme.green
            label: Workbench.playground.document.active || Layout.maximumWidth < 190 * Theme.scale ? text.split(" · ")[0] : text
            objectName: "device"
            text: Workbench.devices.title
            tip: qsTr("Runs on %1").arg(text)
            onPicked: index => Workbench.chooseDevice(choices[index].id)
        }
        Picker {
            id: precision

            choices: Workbench.devices.precisions
            current: Array.from(choices).findIndex(each => each.id === Workbench.devices.precision)
            objectName: "precision"
            tip: qsTr("The precision of products and convolutions")
            visible: (!bar.tight && Workbench.playground.document.mode !== ScriptDocument.Lessons) || current > 0
            onPicked: index => Workbench.devices.choosePrecision(choices[index].id)
        }
    }
    Rectangle {
        anchors.bottom: parent.bottom
        width: bar.width
        height: 1
        color: Theme.line
    }
}
