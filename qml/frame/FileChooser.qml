import QtQml
import Tensorscope.App

// Asks for each kind of file, and hands it on.
FilePrompt {
    function model(): void {
        ask(qsTr("Open a model, a workspace or a recorded run"), [qsTr("Models, weights and workspaces (*.tensorscope *.tsrun *.py %1)").arg(Workbench.modelPatterns()), qsTr("All files (*)")], "", file => Workbench.open(file));
    }
    function modelFolder(): void {
        askFolder(qsTr("Open a model's folder"), folder => Workbench.open(folder));
    }
    function input(value: int): void {
        ask(qsTr("Choose an input"), [qsTr("Pictures, sounds and arrays (*.png *.jpg *.jpeg *.JPG *.bmp *.webp *.tif *.tiff *.wav *.WAV *.flac *.ogg *.opus *.mp3 *.npy *.npz *.pb)"), qsTr("All files (*)")], "", file => Workbench.inputs.chooseFile(value, file));
    }
    function classNames(): void {
        ask(qsTr("Choose class names"), [qsTr("Class names (*.txt *.csv *.json)"), qsTr("All files (*)")], "", file => Workbench.classes.loadNames(file));
    }
    function reference(): void {
        ask(qsTr("Compare with"), [qsTr("Models, tensors and inputs (%1 *.tsrun *.npy *.png *.jpg *.jpeg *.JPG *.bmp *.webp *.tif *.tiff)").arg(Workbench.modelPatterns()), qsTr("Models (%1 *.tsrun)").arg(Workbench.modelPatterns()), qsTr("Dumps of tensors (*.npz)"), qsTr("All files (*)")], "", file => Workbench.comparison.withFile(file));
    }
    function referenceFolder(): void {
        askFolder(qsTr("Compare with a model's folder"), folder => Workbench.comparison.withFile(folder));
    }
    function profile(): void {
        ask(qsTr("Open a profile of ONNX Runtime or PyTorch"), [qsTr("Traces (*.json)"), qsTr("All files (*)")], "", file => Workbench.profiler.openProfile(file));
    }
    function target(): void {
        ask(qsTr("Choose the target"), [qsTr("Arrays (*.npy *.pb)")], "", file => Workbench.target.chooseTargetFile(file));
    }
    function seed(): void {
        ask(qsTr("Choose the upstream gradient"), [qsTr("Arrays (*.npy *.pb)")], "", file => Workbench.target.chooseSeedFile(file));
    }
    function saveAttribution(): void {
        ask(qsTr("Export the attribution"), [qsTr("Pictures and arrays (*.png *.npy)")], "attribution.png", file => Workbench.explanation.save(file));
    }
    function saveValues(probe: TensorProbe): void {
        ask(qsTr("Export the tensor"), [qsTr("NumPy arrays (*.npy)")], "tensor.npy", file => probe.saveValues(file));
    }
    function saveSound(probe: TensorProbe): void {
        ask(qsTr("Export the sound"), [qsTr("Sounds (*.wav)")], "sound.wav", file => probe.saveValues(file));
    }
    function savePicture(probe: TensorProbe): void {
        ask(qsTr("Export the heatmap"), [qsTr("Pictures (*.png)")], "heatmap.png", file => probe.savePicture(file));
    }
    function savePage(): void {
        const name = Workbench.playground.document.active ? Workbench.playground.document.name : Workbench.revisions.stem;
        ask(qsTr("Export as a web page"), [qsTr("Web pages (*.html)")], `${name.replace(/\//g, " ") || "page"}.html`, file => Workbench.handouts.savePage(file, Workbench.preferences.dark));
    }
    function saveAnimation(): void {
        ask(qsTr("Export the steps as an animation"), [qsTr("Animations (*.gif)")], "steps.gif", file => Workbench.handouts.saveAnimation(file, Workbench.preferences.dark));
    }
    function saveCard(): void {
        ask(qsTr("Export the card"), [qsTr("Drawings and pictures (*.svg *.png)")], "card.svg", file => Workbench.cell.saveCard(file, Workbench.preferences.dark));
    }
    function saveGraph(): void {
        ask(qsTr("Export the graph"), [qsTr("Drawings and pictures (*.svg *.png)")], "graph.svg", file => Workbench.graph.save(file, Workbench.preferences.dark));
    }
}
