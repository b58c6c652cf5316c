#!/usr/bin/env bash
# install_wheel.sh PYTHON CHECKOUT FOLDER: installs a wheel in a fresh environment that has that Python's PyTorch.
set -euo pipefail
unset PYTHONPATH
(cd "$2" && "$1" -B -m hatchling build --target wheel --directory "$3")
cd "$3"
"$1" -m venv environment
"$1" -c 'import sysconfig; print(sysconfig.get_path("purelib"))' >"$(echo environment/lib/*/site-packages)/torch.pth"
environment/bin/pip install --quiet --no-index ./*.whl
