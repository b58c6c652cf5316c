"""Checks of tensorscope-cli's answers against ONNX Runtime, PyTorch and planted faults."""
