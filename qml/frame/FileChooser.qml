import QtQml
import Tensorscope.App

// Asks for each kind of file, and hands it on.
FilePrompt {
    function model(): void {
        ask("Open a model, a workspace or a recorded run", [`Models, weights and workspaces (*.tensorscope *.tsrun *.py ${Workbench.modelPatterns()})`, "All files (*)"], "", file => Workbench.open(file));
    }
    function modelFolder(): void {
        askFolder("Open a model's folder", folder => Workbench.open(folder));
    }
    function input(value: int): void {
        ask("Choose an input", ["Pictures, sounds and arrays (*.png *.jpg *.jpeg *.JPG *.bmp *.webp *.tif *.tiff *.wav *.WAV *.flac *.ogg *.opus *.mp3 *.npy *.npz *.pb)", "All files (*)"], "", file => Workbench.inputs.chooseFile(value, file));
    }
    function classNames(): void {
        ask("Choose class names", ["Class names (*.txt *.csv *.json)", "All files (*)"], "", file => Workbench.classes.loadNames(file));
    }
    function reference(): void {
        ask("Compare with", [`Models, tensors and inputs (${Workbench.modelPatterns()} *.tsrun *.npy *.png *.jpg *.jpeg *.JPG *.bmp *.webp *.tif *.tiff)`, `Models (${Workbench.modelPatterns()} *.tsrun)`, "Dumps of tensors (*.npz)", "All files (*)"], "", file => Workbench.comparison.withFile(file));
    }
    function profile(): void {
        ask("Open a profile of ONNX Runtime or PyTorch", ["Traces (*.json)", "All files (*)"], "", file => Workbench.profiler.openProfile(file));
    }
    function target(): void {
        ask("Choose the target", ["Arrays (*.npy *.pb)"], "", file => Workbench.target.chooseTargetFile(file));
    }
    function seed(): void {
        ask("Choose the upstream gradient", ["Arrays (*.npy *.pb)"], "", file => Workbench.target.chooseSeedFile(file));
    }
    function saveAttribution(): void {
        ask("Export the attribution", ["Pictures and arrays (*.png *.npy)"], "attribution.png", file => Workbench.explanation.save(file));
    }
    function saveValues(probe: TensorProbe): void {
        ask("Export the tensor", ["NumPy arrays (*.npy)"], "tensor.npy", file => probe.saveValues(file));
    }
    function saveSound(probe: TensorProbe): void {
        ask("Export the sound", ["Sounds (*.wav)"], "sound.wav", file => probe.saveValues(file));
    }
    function savePicture(probe: TensorProbe): void {
        ask("Export the heatmap", ["Pictures (*.png)"], "heatmap.png", file => probe.savePicture(file));
    }
    function savePage(): void {
        ask("Export both passes as a page", ["Web pages (*.html)"], "page.html", file => Workbench.handouts.savePage(file, Workbench.preferences.dark));
    }
    function saveAnimation(): void {
        ask("Export the steps as an animation", ["Animations (*.gif)"], "steps.gif", file => Workbench.handouts.saveAnimation(file, Workbench.preferences.dark));
    }
    function saveCard(): void {
        ask("Export the card", ["Drawings and pictures (*.svg *.png)"], "card.svg", file => Workbench.cell.saveCard(file, Workbench.preferences.dark));
    }
    function saveGraph(): void {
        ask("Export the graph", ["Drawings and pictures (*.svg *.png)"], "graph.svg", file => Workbench.graph.save(file, Workbench.preferences.dark));
    }
}
