pragma ComponentBehavior: Bound

import QtQuick
import Tensorscope.App
import Tensorscope.Views

// The line of Python that made the selected layer, among its neighbours. A line that made layers selects them.
Rectangle {
    id: box

    property int rows: 5
    property list<sourceRow> lines
    readonly property int lineHeight: Math.round(18 * Theme.scale)
    // The indentation that the lines in view share says nothing.
    readonly property int indentation: {
        const current = Workbench.source.current;
        let least = 400;
        for (let row = Math.max(current - 2, 0); row <= Math.min(current + 2, lines.length - 1); ++row) {
            const first = lines[row].text.search(/\S/);
            least = first < 0 ? least : Math.min(least, first);
        }
        return least;
    }

    function showCurrent(): void {
        list.currentIndex = Workbench.source.current;
        list.positionViewAtIndex(list.currentIndex, ListView.Center);
    }

    implicitHeight: place.implicitHeight + Math.min(rows, lines.length) * lineHeight + 12
    color: Theme.raised
    radius: Theme.radius

    Latch on lines {
        value: Workbench.source.rows
    }
    Connections {
        function onChanged(): void {
            settling.restart();
        }

        target: Workbench.source
    }
    Later {
        id: settling

        onTriggered: box.showCurrent()
    }
    FontMetrics {
        id: metrics

        font: place.font
    }
    SmallFigure {
        id: place

        x: Theme.gap
        y: 5
        width: parent.width - 2 * Theme.gap
        objectName: "sourcePlace"
        text: Workbench.source.place
    }
    ScrollList {
        id: list

        anchors.fill: parent
        anchors.margins: 4
        anchors.topMargin: place.implicitHeight + 8
        activeFocusOnTab: true
        model: box.lines
        objectName: "source"
        Accessible.name: qsTr("Source, %1").arg(Workbench.source.path)
        Keys.onReturnPressed: Workbench.source.choose(box.lines[currentIndex].number)
        onHeightChanged: settling.restart()

        delegate: ListRow {
            id: row

            required property int index
            required property sourceRow modelData

            width: list.width
            height: box.lineHeight + (code.lineCount - 1) * metrics.lineSpacing
            enabled: modelData.layers > 0
            focusRing: list.activeFocus && list.currentIndex === index
            highlighted: index === Workbench.source.current
            horizontalPadding: 4
            objectName: `line ${modelData.number}`
            text: modelData.text
            onClicked: Workbench.source.choose(modelData.number)

            contentItem: Row {
                spacing: Theme.gap

                SmallFigure {
                    id: number

                    width: Math.round(26 * Theme.scale)
                    height: box.lineHeight
                    horizontalAlignment: Text.AlignRight
                    text: row.modelData.number
                    verticalAlignment: Text.AlignVCenter
                }
                SmallFigure {
                    id: code

                    width: row.availableWidth - number.width - Theme.gap
                    topPadding: (box.lineHeight - metrics.height) / 2
                    color: row.enabled ? Theme.text : Theme.muted
                    elide: Text.ElideRight
                    maximumLineCount: row.highlighted ? 3 : 1
                    text: row.text.slice(Math.min(box.indentation, Math.max(row.text.search(/\S/), 0)))
                    wrapMode: row.highlighted ? Text.Wrap : Text.NoWrap
                }
            }

            // Lines are left out here.
            Rectangle {
                width: row.width
                height: 1
                color: Theme.line
                visible: row.modelData.followsGap
            }
        }
    }
}
