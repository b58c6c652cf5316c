"""Opens PyTorch models in Tensorscope, a debugger for neural networks."""

from tensorscope.debugging import NonFinite, Verdict, diff, record, show, watch

__all__ = ["NonFinite", "Verdict", "diff", "record", "show", "watch"]
