"""Records PyTorch's gradients and Captum's attributions for the samples, in tests/data/samples."""

import numpy as np
import torch

from tools.models import gradient_subjects


def main() -> None:
    folder = gradient_subjects.ROOT / "tests/data/samples"
    for name in gradient_subjects.SAMPLES:
        given = gradient_subjects.sample(name)
        seed = torch.zeros_like(gradient_subjects.first_output(given.network, given.inputs["image"]))
        if name == "fashion-vae":
            seed[0, 0, 14] = 1 / 28
        else:
            seed[0, 9] = 1
        np.savez_compressed(folder / f"{name}.gradients.npz", **gradient_subjects.gradients(given, seed))
    cnn = gradient_subjects.sample("fashion-cnn")
    attributions = gradient_subjects.attributions(cnn, 9, cnn.network.block.relu)
    np.savez_compressed(folder / "fashion-cnn.attributions.npz", **attributions)


if __name__ == "__main__":
    main()
