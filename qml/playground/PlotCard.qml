import QtQuick
import Tensorscope.App
import Tensorscope.Views

// One of the script's plots, with a button to export it.
Chart {
    id: card

    required property int index
    required property FilePrompt files

    objectName: `plot ${index}`
    plot: Workbench.playground.player.plots[index]

    HoverHandler {
        id: pointer
    }
    Button {
        anchors.right: card.right
        glyph: "export"
        label: ""
        objectName: `export plot ${card.index}`
        opacity: pointer.hovered || hovered || visualFocus ? 1 : 0
        text: qsTr("Export the plot “%1”…").arg(card.title)
        onClicked: card.files.ask(qsTr("Export the plot"), [qsTr("Drawings and pictures (*.svg *.png)")], "plot.svg", file => card.save(file))
    }
}
