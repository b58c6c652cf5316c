pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A step's rule: what the forward pass computed, and what that makes of each input's gradient.
Rectangle {
    id: box

    property cardRule rule

    implicitHeight: lines.implicitHeight + 20
    color: Theme.raised
    radius: Theme.panelRadius

    Latch on rule {
        value: Workbench.card.rule
    }
    Column {
        id: lines

        x: 12
        y: 10
        width: box.width - 24
        spacing: 6

        FormulaItem {
            width: lines.width
            notation: box.rule.forward
            objectName: "forwardRule"
            pixelSize: Math.round(17 * Theme.scale)
            subject: box.rule.result
            Accessible.role: Accessible.StaticText
            Accessible.name: text
        }
        Rectangle {
            width: lines.width
            height: 1
            color: Theme.line
            visible: box.rule.backward.length > 0
        }
        Flow {
            width: lines.width

            Repeater {
                model: box.rule.backward.length

                delegate: FormulaItem {
                    required property int index

                    width: Math.min(implicitWidth + 20, lines.width)
                    notation: box.rule.backward[index]?.value ?? ""
                    pixelSize: Math.round(17 * Theme.scale)
                    subject: box.rule.backward[index]?.name ?? ""
                    subjectColour: Theme.orange
                    Accessible.role: Accessible.StaticText
                    Accessible.name: text
                }
            }
        }
        Hint {
            width: lines.width
            text: box.rule.words.trim()
            visible: text !== ""
        }
    }
}
