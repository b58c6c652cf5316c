pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// One step of either pass: its rule, what came in, and what went out.
ColumnLayout {
    id: card

    required property Actions actions
    // Whether it does without its buttons, which the menus and the keys also have.
    property bool compact: false
    property list<cardPart> sections
    property cardPart blank
    readonly property bool inside: Workbench.card.primitive >= 0

    spacing: Theme.gap

    Latch on sections {
        value: Workbench.card.sections
    }
    RowLayout {
        spacing: 2
        visible: card.inside

        IconButton {
            glyph: "collapse"
            text: qsTr("Back to the whole layer")
            onClicked: Workbench.card.primitive = -1
        }
        Picker {
            Layout.fillWidth: true
            titles: Array.from(Workbench.card.primitives)
            current: Workbench.card.primitive
            objectName: "primitive"
            prefix: qsTr("Primitive %1 of %2").arg(current + 1).arg(titles.length)
            onPicked: index => Workbench.card.primitive = index
        }
    }
    Flickable {
        id: page

        Layout.fillHeight: true
        Layout.fillWidth: true
        Layout.rightMargin: -10
        activeFocusOnTab: true
        boundsBehavior: Flickable.StopAtBounds
        clip: true
        contentHeight: content.height
        objectName: "card"
        Keys.onDownPressed: bar.increase()
        Keys.onUpPressed: bar.decrease()

        T.ScrollBar.vertical: ScrollBar {
            id: bar
        }

        Flow {
            id: content

            width: page.width - 10
            spacing: 12

            RuleBox {
                width: content.width
            }
            ScalarTerms {
                id: scalars

                width: content.width
                visible: all.length > 0 && !card.inside
            }

            Repeater {
                // Counts, here and inside, so that a card whose numbers change is not built again.
                model: card.sections.length

                delegate: CardSection {
                    about: card.sections[index] ?? card.blank
                    room: content.width
                    visible: !scalars.visible || isSum
                }
            }
            Hint {
                width: content.width
                text: qsTr("Point at a cell that goes out to see its sum.")
                visible: Workbench.card.hasSums && !scalars.visible
            }
        }
    }
    RowLayout {
        spacing: 4
        visible: !card.compact || Workbench.card.channels > 1

        Hint {
            text: qsTr("Channel")
            visible: Workbench.card.channels > 1
        }
        Stepper {
            maximum: Workbench.card.channels - 1
            name: qsTr("Channel")
            value: Workbench.card.channel
            visible: maximum > 0
            onPicked: channel => Workbench.card.channel = channel
        }
        Item {
            Layout.fillWidth: true
        }
        Button {
            action: card.actions.check
            label: qsTr("Check")
            visible: !Workbench.card.forward
        }
        Button {
            action: card.actions.gradCam
            label: qsTr("Grad-CAM")
            visible: card.actions.gradCam.applies && !Workbench.card.forward
        }
    }
}
