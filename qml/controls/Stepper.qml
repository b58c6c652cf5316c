import QtQuick
import QtQuick.Layouts
import Tensorscope.Views

// A whole number from 0 to `maximum`. Whoever uses it sets `value` on `picked`.
RowLayout {
    id: stepper

    property int value: 0
    property int maximum: 999999999
    property string name

    signal picked(int value)

    function offer(wanted: int): void {
        const allowed = Math.max(0, Math.min(maximum, wanted));
        if (allowed !== value)
            picked(allowed);
    }

    spacing: 2

    IconButton {
        enabled: stepper.value > 0
        glyph: "chevron-left"
        text: qsTr("Previous")
        onClicked: stepper.offer(stepper.value - 1)
    }
    FigureField {
        implicitWidth: 56
        horizontalAlignment: TextInput.AlignHCenter
        text: stepper.value
        Accessible.name: stepper.name
        Keys.onDownPressed: stepper.offer(stepper.value - 1)
        Keys.onUpPressed: stepper.offer(stepper.value + 1)
        onEditingFinished: {
            stepper.offer(Number(text));
            text = Qt.binding(() => stepper.value);
        }

        validator: RegularExpressionValidator {
            regularExpression: /\d{1,9}/
        }
    }
    IconButton {
        enabled: stepper.value < stepper.maximum
        glyph: "chevron-right"
        text: qsTr("Next")
        onClicked: stepper.offer(stepper.value + 1)
    }
}
