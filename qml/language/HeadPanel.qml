import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Where a token looks in the head on show, and what can be done with that head.
ColumnLayout {
    id: panel

    required property Actions actions

    spacing: 6

    Heading {
        Layout.fillWidth: true
        font.capitalization: Font.MixedCase
        font.letterSpacing: 0
        font.pixelSize: Theme.figureSize
        objectName: "headTitle"
        text: Workbench.head.title
    }
    ShareList {
        Layout.fillWidth: true
        accent: Theme.blue
        name: "key"
        rows: Workbench.head.keys
        onPicked: number => Workbench.head.pick(number)
    }
    RowLayout {
        Layout.fillHeight: false
        Layout.topMargin: 4
        visible: Workbench.head.canSilence

        Button {
            enabled: !Workbench.head.silenced
            objectName: "silence"
            text: Workbench.head.silenced ? qsTr("Silenced") : qsTr("Silence head")
            tip: qsTr("Zero its values at every position; Ctrl+Z undoes it")
            onClicked: Workbench.head.silence()
        }
        Button {
            text: qsTr("Patch from…")
            onClicked: {
                Workbench.maps.byHead = true;
                panel.actions.pageRequested("Patching");
            }
        }
    }
}
