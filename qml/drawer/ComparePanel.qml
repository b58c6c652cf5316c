pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The choice of what to compare the model with, the verdict, the error by depth, and the selection beside its reference.
ScrollArea {
    id: panel

    required property FileChooser files
    required property ChangeActions changing
    // The other devices, then the other precision.
    readonly property list<choice> others: Array.from(Workbench.devices.items).filter(device => device.id !== Workbench.devices.current).concat(Array.from(Workbench.devices.precisions).filter(each => each.id !== Workbench.devices.precision))
    readonly property bool active: Workbench.comparison.against !== ""

    function choose(index: int): void {
        if (index < others.length - 1)
            Workbench.comparison.withDevice(others[index].id);
        else if (index < others.length)
            Workbench.comparison.withPrecision(others[index].id);
        else if (index === others.length && Workbench.comparison.runtime !== "")
            Workbench.comparison.withRuntime();
        else if (index === picker.titles.length - 1)
            files.referenceFolder();
        else
            files.reference();
    }

    contentHeight: content.height + Theme.gap

    Column {
        id: content

        width: panel.width - 8
        spacing: 6

        RowLayout {
            width: content.width
            spacing: 6

            Picker {
                id: picker

                Layout.maximumWidth: content.width / 2
                titles: Array.from(panel.others, each => each.title).concat(Workbench.comparison.runtime !== "" ? [Workbench.comparison.runtime] : [], qsTr("A file…"), qsTr("A folder…"))
                notes: Array.from(panel.others, each => each.note).concat(Workbench.comparison.runtime !== "" ? [qsTr("the same file, in your Python")] : [], qsTr("a model, a recording, a .npz of tensors, or another input"), qsTr("a Hugging Face model"))
                current: -1
                objectName: "compare"
                prefix: panel.active ? qsTr("Against") : ""
                text: panel.active ? Workbench.comparison.against : qsTr("Compare with")
                onPicked: index => panel.choose(index)
            }
            Label {
                color: Workbench.comparison.outcome === "same" ? Theme.green : Workbench.comparison.outcome === "differs" ? Theme.red : Theme.orange
                font.capitalization: Font.Capitalize
                font.weight: Font.DemiBold
                objectName: "outcome"
                text: Workbench.comparison.outcome
            }
            Button {
                checked: Workbench.comparison.comparesGradients
                flat: true
                text: qsTr("Gradients too")
                visible: Workbench.comparison.outcome === "same" || (panel.active && checked)
                onClicked: Workbench.comparison.setComparesGradients(!checked)
            }
            Button {
                text: qsTr("Show the culprit")
                visible: Workbench.comparison.hasCulprit && !curing.visible
                onClicked: Workbench.comparison.showCulprit()
            }
            Button {
                id: curing

                Layout.maximumWidth: content.width / 2.5
                action: panel.changing.fix
                highlighted: true
                objectName: "cure"
                visible: enabled
            }
            SmallFigure {
                Layout.fillWidth: true
                horizontalAlignment: Text.AlignRight
                objectName: "comparedFigures"
                text: Workbench.comparison.figures
            }
            IconButton {
                glyph: "close"
                text: qsTr("End the comparison")
                visible: panel.active
                onClicked: Workbench.comparison.end()
            }
        }
        Hint {
            width: content.width
            color: panel.active ? Theme.text : Theme.muted
            objectName: "comparisonVerdict"
            text: panel.active ? Workbench.comparison.verdict : qsTr("Each layer is run again on the reference's inputs, so that the one at fault is told from those that only inherit its error.")
        }
        Row {
            id: charts

            readonly property real side: Math.max(80, Math.floor(Math.min(panel.height - y - 50, content.width * 0.19)))

            spacing: 4
            visible: panel.active

            Chart {
                id: depths

                width: content.width - (costs.visible ? costs.width + 4 : Workbench.comparison.pictures.length * (charts.side + 4))
                height: charts.side + 42
                plot: Workbench.comparison.errorByDepth
            }
            Column {
                id: costs

                width: Math.round(content.width * 0.42)
                visible: costList.count > 0 && !Workbench.comparison.hasCulprit

                Label {
                    id: costTitle

                    height: 22
                    font.pixelSize: Theme.figureSize
                    font.weight: Font.DemiBold
                    leftPadding: Theme.gap
                    text: qsTr("What quantising costs")
                    verticalAlignment: Text.AlignVCenter
                }
                CostList {
                    id: costList

                    width: costs.width
                    height: depths.height - costTitle.height
                }
            }
            Repeater {
                model: costs.visible ? [] : Workbench.comparison.pictures

                delegate: Chart {
                    required property int index

                    width: charts.side
                    height: depths.height
                    plot: Workbench.comparison.pictures[index]
                }
            }
        }
    }
}
