import QtQuick
import QtQuick.Layouts
import Tensorscope.App
import Tensorscope.Views

// The training's settings.
Popover {
    id: form

    readonly property TrainingSettings settings: Workbench.training.settings

    component Name: Label {
        color: Theme.muted
    }
    // Whoever uses it sets `value` on `picked`. Text that is out of range gives way to the last value.
    component Amount: FigureField {
        id: amount

        property real value
        property real least: 1
        property real most: 1e9

        signal picked(real value)

        Layout.fillWidth: true
        implicitWidth: 70
        text: value
        onEditingFinished: {
            const wanted = text.trim() === "" ? NaN : Number(text.replace(",", "."));
            if (wanted >= least && wanted <= most)
                picked(wanted);
            text = Qt.binding(() => amount.value);
        }
    }

    contentWidth: 320 * Theme.scale

    contentItem: GridLayout {
        columnSpacing: Theme.margin
        columns: 2
        rowSpacing: 6

        Name {
            text: qsTr("Loss")
        }
        Picker {
            Layout.fillWidth: true
            titles: [qsTr("Cross-entropy"), qsTr("Mean squared error")]
            current: form.settings.loss
            objectName: "loss"
            onPicked: index => form.settings.loss = index
        }
        Name {
            text: qsTr("Optimiser")
        }
        Picker {
            Layout.fillWidth: true
            titles: [qsTr("SGD"), qsTr("Adam")]
            current: form.settings.method
            objectName: "optimiser"
            onPicked: index => form.settings.method = index
        }
        Name {
            text: qsTr("Learning rate")
        }
        Amount {
            least: 0
            objectName: "rate"
            value: form.settings.rate
            Accessible.name: qsTr("Learning rate")
            onPicked: value => form.settings.rate = value
        }
        Name {
            opacity: momentum.opacity
            text: qsTr("Momentum")
        }
        Amount {
            id: momentum

            enabled: form.settings.method === 0
            least: 0
            most: 1
            opacity: enabled ? 1 : 0.4
            value: form.settings.momentum
            Accessible.name: qsTr("Momentum")
            onPicked: value => form.settings.momentum = value
        }
        Name {
            text: qsTr("Batch")
        }
        RowLayout {
            Amount {
                objectName: "batch"
                value: form.settings.batch
                Accessible.name: qsTr("Batch")
                onPicked: value => form.settings.batch = value
            }
            Picker {
                Layout.preferredWidth: 110 * Theme.scale
                titles: [qsTr("Shuffled"), qsTr("In order")]
                current: form.settings.shuffle ? 0 : 1
                objectName: "order of examples"
                onPicked: index => form.settings.shuffle = index === 0
            }
        }
        Name {
            text: qsTr("Train for")
        }
        RowLayout {
            Amount {
                objectName: "length"
                value: form.settings.length
                Accessible.name: qsTr("Train for")
                onPicked: value => form.settings.length = value
            }
            Picker {
                Layout.preferredWidth: 110 * Theme.scale
                titles: [qsTr("Steps"), qsTr("Epochs")]
                current: form.settings.inEpochs ? 1 : 0
                onPicked: index => form.settings.inEpochs = index === 1
            }
        }
        Name {
            text: qsTr("Mode")
        }
        Picker {
            Layout.fillWidth: true
            titles: [qsTr("Train"), qsTr("Eval")]
            notes: [qsTr("batch statistics, Dropout on"), qsTr("stored statistics, Dropout off")]
            current: form.settings.mode
            onPicked: index => form.settings.mode = index
        }
        Name {
            text: qsTr("Test on")
            visible: tests.visible
        }
        Label {
            id: tests

            Layout.fillWidth: true
            Layout.preferredHeight: Theme.controlHeight
            elide: Text.ElideMiddle
            text: form.settings.testName
            visible: text !== ""
        }
    }
}
