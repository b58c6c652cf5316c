import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// What a sound was transcribed as, and where in it each token was heard.
ColumnLayout {
    id: panel

    spacing: 6

    RowLayout {
        Layout.fillHeight: false
        visible: Workbench.next.transcript !== ""

        Label {
            Layout.fillWidth: true
            maximumLineCount: 3
            objectName: "transcript"
            text: Workbench.next.transcript
            wrapMode: Text.Wrap
        }
        Aside {
            Layout.alignment: Qt.AlignTop
            text: qsTr("cross-attention; brighter is more")
            visible: panel.width > 700
        }
    }
    Item {
        Layout.bottomMargin: 6
        Layout.fillHeight: true
        Layout.fillWidth: true

        AlignmentItem {
            id: alignment

            anchors.fill: parent
            objectName: "alignment"
            Accessible.role: Accessible.Chart
            Accessible.name: qsTr("Each token's cross-attention over time")
        }
        PointerTip {
            drawing: alignment
        }
        Hint {
            anchors.centerIn: parent
            anchors.verticalCenterOffset: Workbench.inputs.hasSound ? parent.height / 6 : 0
            text: Workbench.inputs.hasSound ? qsTr("Transcribe (Ctrl+N) to see where in the sound each token is heard.") : qsTr("Drop a WAV, a FLAC, an Ogg or an MP3 here to transcribe it.")
            visible: Workbench.next.generated.length === 0 && !Workbench.next.generating
        }
    }
}
