import QtQuick
import QtQuick.Templates as T
import Tensorscope.App
import Tensorscope.Views

// What the menus, the buttons and the keys can do to a model's weights.
QtObject {
    id: actions

    required property FilePrompt files
    readonly property Training training: Workbench.training
    readonly property bool canGo: training.possible && training.resting
    readonly property bool canSave: Workbench.revisions.available && training.resting
    readonly property var archives: [qsTr("NumPy archives (*.npz)")]

    // The panel should come into view.
    signal used

    function askWhereToSave(): void {
        const extension = Workbench.revisions.extension;
        const others = extension.startsWith(".pt") ? " *.onnx" : "";
        files.ask(qsTr("Save the model"), [qsTr("Models (*%1%2)").arg(extension).arg(others)], `${Workbench.revisions.stem}-${Workbench.training.steps > 0 ? "trained" : Workbench.document.unsaved ? "edited" : "copy"}${extension}`, file => Workbench.revisions.save(file));
    }

    readonly property Command chooseArchive: Command {
        applies: Workbench.revisions.trainable
        text: qsTr("Train on an .npz…")
        onTriggered: actions.files.ask(qsTr("Choose the examples"), actions.archives, "", file => {
            actions.training.settings.chooseData(file);
            actions.used();
        })
    }
    readonly property Command chooseFolder: Command {
        applies: Workbench.revisions.trainable && !Workbench.next.available
        text: qsTr("Train on a folder of pictures…")
        onTriggered: actions.files.askFolder(qsTr("Choose a folder with a subfolder for each class"), folder => {
            actions.training.settings.chooseData(folder);
            actions.used();
        })
    }
    readonly property Command testArchive: Command {
        applies: Workbench.revisions.trainable
        text: qsTr("Test on an .npz…")
        onTriggered: actions.files.ask(qsTr("Choose the test examples"), actions.archives, "", file => actions.training.settings.chooseTests(file))
    }
    readonly property Command testFolder: Command {
        applies: Workbench.revisions.trainable && !Workbench.next.available
        text: qsTr("Test on a folder of pictures…")
        onTriggered: actions.files.askFolder(qsTr("Choose a folder with a subfolder for each class"), folder => actions.training.settings.chooseTests(folder))
    }
    readonly property T.Action train: T.Action {
        enabled: actions.canGo || actions.training.running
        shortcut: "F6"
        text: actions.training.running ? qsTr("Pause") : qsTr("Train")
        onTriggered: {
            actions.training.running ? actions.training.pause() : actions.training.start();
            actions.used();
        }
    }
    readonly property T.Action step: T.Action {
        enabled: actions.canGo
        shortcut: "F7"
        text: qsTr("Take one optimiser step")
        onTriggered: {
            actions.training.stepOnce();
            actions.used();
        }
    }
    readonly property T.Action walk: T.Action {
        enabled: actions.canGo
        shortcut: "Shift+F6"
        text: actions.training.walking ? qsTr("Return to your own input") : qsTr("Walk the next step's backward pass")
        onTriggered: {
            actions.training.walking ? actions.training.endWalk() : actions.training.walk();
            actions.used();
        }
    }
    readonly property Command loadWeights: Command {
        applies: Workbench.revisions.hasGraph
        ready: actions.training.resting
        text: qsTr("Load weights…")
        onTriggered: actions.files.ask(qsTr("Load weights by name"), [qsTr("Weights (*.safetensors *.pt *.pth *.ckpt *.bin *.npz model.json)"), qsTr("All files (*)")], "", file => Workbench.revisions.loadWeights(file))
    }
    readonly property Command save: Command {
        applies: Workbench.revisions.hasGraph
        ready: actions.canSave
        shortcut: Workbench.playground.document.active ? "" : "Ctrl+S"
        text: qsTr("Save model as…")
        onTriggered: actions.askWhereToSave()
    }
    readonly property Command saveWeights: Command {
        applies: Workbench.revisions.available
        ready: actions.canSave
        text: qsTr("Save weights as safetensors…")
        onTriggered: actions.files.ask(qsTr("Save the weights"), [qsTr("Weights (*.safetensors *.npz)")], `${Workbench.revisions.stem}-weights.safetensors`, file => Workbench.revisions.save(file))
    }
}
