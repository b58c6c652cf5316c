"""PyTorch's versions of the built-in lessons."""
