"""Shows a recorded run in a notebook's cell."""

from __future__ import annotations

import html
import sys
from pathlib import Path
from typing import Any

from tensorscope import programs


def _shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython is not None else None


def is_running() -> bool:
    """IPython in a terminal has no kernel, and cannot show HTML."""
    return getattr(_shell(), "kernel", None) is not None


def display_page_of(recording: Path) -> None:
    page = recording.with_suffix(".html")
    programs.call("export", str(recording), "--out", str(page))
    frame = (
        '<iframe title="Tensorscope" sandbox="allow-scripts" style="width: 100%; height: 680px; border: 0" '
        f'srcdoc="{html.escape(page.read_text(encoding="utf-8"))}"></iframe>'
    )
    _shell().display_pub.publish({"text/html": frame, "text/plain": "A page of Tensorscope"}, {})
