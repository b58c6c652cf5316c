pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The likeliest next tokens, and those that were generated.
ColumnLayout {
    id: panel

    readonly property bool goesOn: Workbench.text.chosen && !Workbench.next.fillsBlank

    spacing: 2

    RowLayout {
        Layout.fillHeight: false

        Heading {
            Layout.fillWidth: true
            text: Workbench.next.fillsBlank ? qsTr("Masked token") : qsTr("Next token")
        }
        Button {
            implicitHeight: 22
            flat: true
            glyph: Workbench.next.generating ? "stop" : "play"
            objectName: "generate"
            text: Workbench.next.generating ? qsTr("Stop") : Workbench.next.transcribes ? qsTr("Transcribe") : qsTr("Generate")
            tip: qsTr("Let the model go on, by its best tokens (Ctrl+N)")
            visible: panel.goesOn && (!Workbench.next.transcribes || !Array.from(Workbench.inputs.items).some(input => input.random))
            onClicked: Workbench.next.generating ? Workbench.next.stop() : Workbench.next.goOnAWhile()
        }
    }
    ShareList {
        Layout.fillWidth: true
        actionGlyph: panel.goesOn ? "step" : ""
        actionText: qsTr("Take this token, and go on")
        accent: Theme.green
        chosen: Workbench.next.chosen
        name: "next"
        rows: Workbench.next.top
        tip: qsTr("Go backward from this token")
        onActed: index => Workbench.next.take(index)
        onPicked: number => Workbench.next.differentiate(number)
    }
    Hint {
        Layout.fillWidth: true
        text: Workbench.next.note
        visible: text !== ""
    }
    RowLayout {
        Layout.bottomMargin: 2
        Layout.fillHeight: false
        Layout.topMargin: 8
        visible: generated.visible

        Heading {
            Layout.fillWidth: true
            text: qsTr("Generated")
        }
        Aside {
            font.pixelSize: Theme.smallSize
            text: qsTr("click one to open its run")
        }
    }
    TokenChips {
        id: generated

        Layout.fillWidth: true
        current: Workbench.next.opened
        mostRows: Window.height < 800 ? 2 : 4
        name: "generated"
        tokens: Workbench.next.generated
        visible: tokens.length > 0
        onPicked: index => Workbench.next.open(index)
    }
}
