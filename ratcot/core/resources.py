"""Where app.py, pages/, assets/ and data/ lie: inside an installed package, or at a checkout's root."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
