"""The networks that the accuracy checks and the benchmarks run, and their export to ONNX."""
