import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// One input at a glance; a click opens its settings.
ListRow {
    id: card

    required property inputRow input
    required property FileChooser files
    property bool oneOfMany: false
    readonly property bool pictured: input.isPicture || input.isSound
    readonly property int side: pictured ? 64 : 36

    implicitHeight: side + 8
    focusPolicy: Qt.TabFocus
    horizontalPadding: 4
    Accessible.name: qsTr("Input %1").arg(`${input.name}: ${input.source}`)
    onClicked: settings.toggle()

    contentItem: RowLayout {
        spacing: 10

        Rectangle {
            Layout.preferredHeight: card.side
            Layout.preferredWidth: card.side
            color: card.pictured ? "transparent" : Theme.raised
            radius: Theme.radius

            PictureItem {
                anchors.fill: parent
                picture: card.input.picture
            }
            IconItem {
                anchors.centerIn: parent
                colour: Theme.muted
                name: card.pictured ? "" : card.input.random ? "dice" : "grid"
            }
        }
        ColumnLayout {
            spacing: 1

            Label {
                Layout.fillWidth: true
                elide: Text.ElideMiddle
                text: card.oneOfMany ? card.input.name : card.input.source
            }
            SmallFigure {
                Layout.fillWidth: true
                text: (card.input.shape || card.input.declared) + (card.oneOfMany ? ` · ${card.input.random ? card.input.source.toLowerCase().replace("random values", "random") : card.input.source}` : "")
            }
            Aside {
                Layout.fillWidth: true
                text: card.input.provenance
                visible: card.pictured
            }
        }
        IconItem {
            colour: card.hovered ? Theme.text : Theme.muted
            name: "sliders"
        }
    }

    InputSettings {
        id: settings

        files: card.files
        input: card.input
    }
}
