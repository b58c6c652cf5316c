pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The training's controls over its curves, or over its parameters.
Item {
    id: panel

    required property TrainingActions actions
    property bool showsParameters
    // Not from its own width: a layout misses what changes while it is being arranged.
    property bool roomy
    readonly property Training training: Workbench.training
    readonly property TensorProbe change: training.parameters.change
    readonly property bool listing: visible && showsParameters && Workbench.revisions.hasGraph

    onListingChanged: training.parameters.wanted = listing

    Hint {
        anchors.centerIn: parent
        text: Workbench.trail.inside ? qsTr("Leave the body to train the model.") : qsTr("A set of weights has no graph to train.")
        visible: !Workbench.revisions.hasGraph
    }
    ColumnLayout {
        anchors.fill: parent
        anchors.bottomMargin: Theme.gap
        anchors.topMargin: 4
        spacing: Theme.gap
        visible: Workbench.revisions.hasGraph

        TrainingBar {
            Layout.fillHeight: false
            Layout.fillWidth: true
            actions: panel.actions
            roomy: panel.roomy
        }
        Hint {
            Layout.fillWidth: true
            objectName: "trainingNote"
            text: panel.training.note
            visible: text !== ""
        }
        Hint {
            Layout.fillHeight: true
            Layout.fillWidth: true
            Layout.leftMargin: 40
            Layout.rightMargin: 40
            horizontalAlignment: Text.AlignHCenter
            text: panel.training.possible ? qsTr("Train (F6) to draw the loss and the accuracy here. The file stays as it is until you save.") : qsTr("Choose examples: an .npz with an array for each input and one called target,\nor a folder with a subfolder of pictures for each class.")
            visible: !panel.showsParameters && curves.count === 0
        }
        Row {
            id: plots

            Layout.fillHeight: true
            Layout.fillWidth: true
            spacing: Theme.margin
            visible: !panel.showsParameters && curves.count > 0

            Repeater {
                id: curves

                model: panel.training.plots.length

                delegate: Chart {
                    required property int index

                    width: (plots.width + plots.spacing) / curves.count - plots.spacing
                    height: plots.height
                    objectName: `curve ${index}`
                    plot: panel.training.plots[index]
                }
            }
        }
        RowLayout {
            spacing: Theme.gap
            visible: panel.showsParameters

            ParameterList {
                Layout.fillWidth: true
            }
            ColumnLayout {
                Layout.fillWidth: false
                Layout.preferredWidth: Math.round(Math.min(panel.width * 0.32, panel.height))
                spacing: 4

                Heading {
                    Layout.fillWidth: true
                    Layout.preferredHeight: 22
                    elide: Text.ElideMiddle
                    font.capitalization: Font.MixedCase
                    font.letterSpacing: 0
                    objectName: "changeTitle"
                    text: `Δ ${panel.training.parameters.currentName}`
                    visible: panel.change.ready
                }
                Heatmap {
                    Layout.fillHeight: true
                    Layout.fillWidth: true
                    prefix: "change "
                    probe: panel.change
                    visible: panel.change.ready
                }
                RowLayout {
                    Layout.fillHeight: false
                    Layout.preferredHeight: Theme.controlHeight
                    spacing: 2
                    visible: panel.change.ready

                    IconButton {
                        glyph: "grid"
                        text: qsTr("All channels")
                        visible: panel.change.plane >= 0 && panel.change.planeCount > 1
                        onClicked: panel.change.plane = -1
                    }
                    Legend {
                        colourScale: panel.change.legend
                    }
                }
                Hint {
                    Layout.fillHeight: true
                    Layout.fillWidth: true
                    Layout.margins: Theme.margin
                    horizontalAlignment: Text.AlignHCenter
                    objectName: "changeNote"
                    text: panel.change.note
                    visible: !panel.change.ready
                }
            }
        }
    }
}
