"""Where the files that ship with ConSurv are: inside a wheel, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_ROOT = PACKAGE if (PACKAGE / ".streamlit").is_dir() else PACKAGE.parents[1]

ASSETS = _ROOT / "assets"
CONFIG = _ROOT / ".streamlit" / "config.toml"
