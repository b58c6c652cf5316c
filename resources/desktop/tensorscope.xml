<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <icon name="tensorscope"/>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-pytorch-program">
    <comment>Exported PyTorch program</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.pt2"/>
  </mime-type>
  <mime-type type="application/x-safetensors">
    <comment>Safetensors weights</comment>
    <glob pattern="*.safetensors"/>
  </mime-type>
  <mime-type type="application/x-gguf">
    <comment>GGUF language model</comment>
    <icon name="tensorscope"/>
    <glob pattern="*.gguf"/>
  </mime-type>
  <mime-type type="application/x-tflite">
    <comment>TensorFlow Lite model</comment>
    <icon name="tensorscope"/>
    <glob pattern="*.tflite"/>
  </mime-type>
  <mime-type type="application/x-keras">
    <comment>Keras model</comment>
    <sub-class-of type="application/zip"/>
    <icon name="tensorscope"/>
    <glob pattern="*.keras"/>
  </mime-type>
  <mime-type type="application/x-tensorscope-workspace">
    <comment>Tensorscope workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="tensorscope"/>
    <glob pattern="*.tensorscope"/>
  </mime-type>
  <mime-type type="application/x-tensorscope-run">
    <comment>Recorded run of a model</comment>
    <sub-class-of type="application/zip"/>
    <icon name="tensorscope"/>
    <glob pattern="*.tsrun"/>
  </mime-type>
  <mime-type type="text/x-tensorscope-formula">
    <comment>Tensorscope formulas</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.formula"/>
  </mime-type>
</mime-info>
