import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// What a drag on the channel paints.
RowLayout {
    id: bar

    required property ChangeActions actions

    Layout.fillHeight: false
    spacing: 6

    Label {
        color: Theme.muted
        text: qsTr("Paint")
    }
    Field {
        Layout.fillWidth: true
        font.family: Theme.figureFamily
        objectName: "paintValue"
        text: Workbench.changes.paintValue

        Accessible.name: qsTr("The value to paint")
        onTextEdited: Workbench.changes.paintValue = text
    }
    Picker {
        readonly property var sizes: [1, 3, 7, 15, 31]

        titles: sizes.map(size => `${size}×${size}`)
        current: sizes.indexOf(Workbench.changes.brush)
        prefix: qsTr("Brush")

        onPicked: index => Workbench.changes.brush = sizes[index]
    }
    Button {
        action: bar.actions.paint
        label: qsTr("Done")
    }
}
