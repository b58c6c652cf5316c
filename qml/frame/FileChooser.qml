pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Dialogs
import Tensorscope.App

// Asks for files. The dialog is made when it is first needed, as that takes longer than the rest of the window.
QtObject {
    id: chooser

    required property Item parentItem
    property var request: ({})
    property FileDialog dialog

    function ask(title: string, filters: var, suffix: string, then: var): void {
        request = {title, filters, suffix, then};
        if (!dialog)
            dialog = maker.createObject(parentItem) as FileDialog;
        dialog.open();
    }
    function model(): void {
        ask("Open a model", ["ONNX models (*.onnx *.ONNX)", "All files (*)"], "", file => Workbench.document.openFile(file));
    }
    function input(value: int): void {
        ask("Choose an input", ["Pictures and arrays (*.png *.jpg *.jpeg *.JPG *.bmp *.webp *.tif *.tiff *.npy *.npz *.pb)", "All files (*)"], "", file => Workbench.inputs.chooseFile(value, file));
    }
    function classNames(): void {
        ask("Choose class names", ["Class names (*.txt *.csv *.json)", "All files (*)"], "", file => Workbench.classes.loadNames(file));
    }
    function target(): void {
        ask("Choose the target", ["Arrays (*.npy *.pb)"], "", file => Workbench.target.chooseTargetFile(file));
    }
    function seed(): void {
        ask("Choose the upstream gradient", ["Arrays (*.npy *.pb)"], "", file => Workbench.target.chooseSeedFile(file));
    }
    function saveAttribution(): void {
        ask("Export the attribution", ["Pictures and arrays (*.png *.npy)"], "png", file => Workbench.explanation.save(file));
    }
    function saveValues(probe: TensorProbe): void {
        ask("Export the tensor", ["NumPy arrays (*.npy)"], "npy", file => probe.saveValues(file));
    }
    function savePicture(probe: TensorProbe): void {
        ask("Export the heatmap", ["Pictures (*.png)"], "png", file => probe.savePicture(file));
    }
    function saveGraph(): void {
        ask("Export the graph", ["Drawings and pictures (*.svg *.png)"], "svg", file => Workbench.graph.save(file, Workbench.preferences.dark));
    }

    readonly property Component maker: FileDialog {
        defaultSuffix: chooser.request.suffix
        fileMode: chooser.request.suffix === "" ? FileDialog.OpenFile : FileDialog.SaveFile
        nameFilters: chooser.request.filters
        objectName: "fileDialog"
        title: chooser.request.title
        onAccepted: chooser.request.then(Workbench.pathOf(selectedFile))
    }
}
