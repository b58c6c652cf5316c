pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A step's rule: what the forward pass computed, and what that makes of each input's gradient.
Rectangle {
    id: box

    readonly property var rule: Workbench.card.rule

    implicitHeight: lines.implicitHeight + 20
    color: Theme.raised
    radius: Theme.radius + 2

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
        }
        Flow {
            width: lines.width

            Repeater {
                model: box.rule.backward

                delegate: FormulaItem {
                    required property var modelData

                    width: Math.min(implicitWidth + 20, lines.width)
                    notation: modelData.equals
                    pixelSize: Math.round(17 * Theme.scale)
                    subject: modelData.gradient
                    subjectColour: Theme.orange
                    Accessible.role: Accessible.StaticText
                    Accessible.name: text
                }
            }
        }
        Hint {
            width: lines.width
            text: box.rule.words
        }
    }
}
