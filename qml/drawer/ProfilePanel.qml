import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// Where the time goes, as a table or under the device's limits.
Item {
    id: panel

    required property FileChooser files
    property bool showsRoofline: false

    function takeFocus(): void {
        table.takeFocus();
    }

    onVisibleChanged: Workbench.profiler.watched = visible

    RowLayout {
        id: bar

        width: panel.width
        spacing: 4

        Button {
            checked: !panel.showsRoofline
            flat: true
            text: qsTr("Table")

            onClicked: panel.showsRoofline = false
        }
        Button {
            checked: panel.showsRoofline
            flat: true
            text: qsTr("Roofline")

            onClicked: panel.showsRoofline = true
        }
        Picker {
            current: Workbench.table.grouping
            objectName: "grouping"
            prefix: qsTr("By")
            titles: ["layer", "module", "operator"]
            visible: !panel.showsRoofline
            onPicked: index => Workbench.table.grouping = index
        }
        Aside {
            Layout.fillWidth: true
            Layout.leftMargin: Theme.gap
            objectName: "profileNote"
            text: panel.showsRoofline ? roofline.verdict : Workbench.profiler.note
        }
        Button {
            enabled: Workbench.profiler.possible
            flat: true
            glyph: "restart"
            text: qsTr("Time again")
            tip: qsTr("Runs the model for up to three seconds, for each layer's median and spread")

            onClicked: Workbench.profiler.measure()
        }
        Button {
            flat: true
            objectName: "foreignProfile"
            text: Workbench.profiler.runtime === "" ? qsTr("Beside…") : qsTr("Close theirs")
            tip: qsTr("Puts the times of ONNX Runtime's or PyTorch's profiler beside these")

            onClicked: Workbench.profiler.runtime === "" ? panel.files.profile() : Workbench.profiler.closeProfile()
        }
    }
    ProfileTable {
        id: table

        anchors.fill: parent
        anchors.topMargin: bar.height + 4
        visible: !panel.showsRoofline
    }
    Item {
        anchors.fill: parent
        anchors.topMargin: bar.height + 4
        visible: panel.showsRoofline

        RooflineItem {
            id: roofline

            anchors.fill: parent
            objectName: "roofline"

            Accessible.role: Accessible.Chart
            Accessible.name: qsTr("Roofline")
            Accessible.description: verdict
        }
        PointerTip {
            drawing: roofline
        }
        Hint {
            anchors.centerIn: parent
            text: Workbench.profiler.possible ? qsTr("Choose Time again to measure the device's limits.") : qsTr("Run the model to its end (F5) to see what limits each layer.")
            visible: roofline.verdict === ""
        }
    }
}
