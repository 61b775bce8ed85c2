"""Where app.py, pages/, assets/ and data/ lie: inside an installed package, or at a checkout's root."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent


def assets(*patterns: str) -> str:
    """The files in assets/ that match, joined."""
    paths = (path for pattern in patterns for path in sorted((APP_FOLDER / "assets").glob(pattern)))
    return "\n".join(path.read_text("utf-8") for path in paths)
