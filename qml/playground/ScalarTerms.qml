pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

// The chain rule in figures: for each input, what arrived times the slope, the curve, and the numerical check.
Column {
    id: terms

    property list<chainRuleTerm> all
    property chainRuleTerm blank

    spacing: Theme.gap

    Latch on all {
        value: Workbench.playground.scalars.terms
    }
    Repeater {
        model: terms.all.length

        delegate: Column {
            id: term

            required property int index
            readonly property chainRuleTerm about: terms.all[index] ?? terms.blank

            width: terms.width
            spacing: 4
            topPadding: 4

            Aside {
                width: term.width
                font.weight: Font.DemiBold
                text: qsTr("To %1: what arrived × the slope").arg(term.about.name)
            }
            Row {
                Figure {
                    color: Theme.text
                    font.pixelSize: Theme.codeSize
                    text: term.about.product === "" ? qsTr("Step (F10) to see it.") : `${term.about.product} = `
                }
                Figure {
                    color: Theme.orange
                    font.pixelSize: Theme.codeSize
                    objectName: `term ${term.index}`
                    text: term.about.result
                }
            }
            SmallFigure {
                width: term.width
                color: term.about.agrees ? Theme.green : term.about.differs ? Theme.red : Theme.muted
                objectName: `termCheck ${term.index}`
                text: (term.about.agrees ? "✓ " : term.about.differs ? "✕ " : "") + term.about.check
                visible: term.about.check !== ""
                wrapMode: Text.Wrap
            }
            Rectangle {
                width: term.width
                height: terms.all.length > 1 ? 116 * (Window.height < 800 ? 0.95 : Theme.scale) : Window.height < 800 ? 180 : 220 * Theme.scale
                color: Theme.raised
                radius: Theme.panelRadius

                PlotItem {
                    anchors.fill: parent
                    anchors.margins: 6
                    objectName: `termPlot ${term.index}`
                    plot: term.about.plot
                    Accessible.role: Accessible.Chart
                    Accessible.name: title
                }
            }
        }
    }
}
