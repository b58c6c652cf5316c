pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

// A step's rule: what the forward pass computed, and what that makes of each input's gradient.
Rectangle {
    id: box

    readonly property var rule: steady.value

    implicitHeight: lines.implicitHeight + 20
    color: Theme.raised
    radius: Theme.panelRadius

    Latch {
        id: steady

        source: Workbench.card.rule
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
        }
        Flow {
            width: lines.width

            Repeater {
                model: box.rule.backward.length

                delegate: FormulaItem {
                    required property int index
                    readonly property var line: box.rule.backward[index] ?? ({gradient: "", equals: ""})

                    width: Math.min(implicitWidth + 20, lines.width)
                    notation: line.equals
                    pixelSize: Math.round(17 * Theme.scale)
                    subject: line.gradient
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
