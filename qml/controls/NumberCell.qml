import QtQuick
import Tensorscope.Views

// A number that can be dragged sideways, nudged with the arrows, or typed. Whoever uses it sets `number` on `picked`.
Rectangle {
    id: cell

    property real number: 0
    property real step: 0.1
    property string name
    readonly property string text: Math.abs(number) >= 1e4 || (number !== 0 && Math.abs(number) < 0.005) ? number.toExponential(0) : number.toFixed(Math.abs(number) >= 100 || step >= 1 && Number.isInteger(number) ? 0 : 2)

    signal picked(real number)

    function pick(value: real): void {
        if (isFinite(value))
            picked(Number(value.toPrecision(10)));
    }

    implicitWidth: Math.round(54 * Theme.scale)
    implicitHeight: Theme.rowHeight - 2
    border.color: input.activeFocus ? Theme.blue : Theme.line
    color: area.containsMouse || area.pressed ? Theme.line : Theme.raised
    radius: 4
    onTextChanged: input.text = text

    TextInput {
        id: input

        anchors.fill: parent
        activeFocusOnTab: true
        clip: true
        color: Theme.text
        font.family: Theme.figureFamily
        font.pixelSize: Math.max(6, Math.min(Theme.figureSize, Math.floor((cell.width - 6) / 0.6 / cell.text.length)))
        horizontalAlignment: TextInput.AlignRight
        rightPadding: 5
        selectByMouse: true
        selectedTextColor: Theme.text
        selectionColor: Theme.textSelection
        text: cell.text
        verticalAlignment: TextInput.AlignVCenter
        Accessible.role: Accessible.SpinBox
        Accessible.name: cell.name
        Keys.onDownPressed: cell.pick(cell.number - cell.step)
        Keys.onUpPressed: cell.pick(cell.number + cell.step)
        onActiveFocusChanged: activeFocus ? selectAll() : deselect()
        onEditingFinished: {
            if (text !== cell.text && text.trim() !== "")
                cell.pick(Number(text.replace(",", ".")));
            text = cell.text;
        }
    }
    MouseArea {
        id: area

        property real grip
        property real start
        property bool dragged

        anchors.fill: parent
        cursorShape: Qt.SizeHorCursor
        hoverEnabled: true
        preventStealing: true
        visible: !input.activeFocus
        onPositionChanged: mouse => {
            dragged = pressed && (dragged || Math.abs(mouse.x - grip) > 3);
            if (dragged)
                cell.pick(start + Math.round((mouse.x - grip) / 5) * cell.step);
        }
        onPressed: mouse => {
            grip = mouse.x;
            start = cell.number;
            dragged = false;
        }
        onReleased: {
            if (!dragged)
                input.forceActiveFocus();
        }
    }
}
