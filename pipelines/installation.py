"""How this copy of Mingjian was installed, and so how to add the ``neural`` extra to it."""

import platform
import shlex
import sys
from importlib import metadata
from pathlib import Path

# What the Windows bundle's builder records as Mingjian's installer.
BUNDLE_INSTALLER = "mingjian-bundle"
# Named in full: a request for "mingjian[neural]" could fetch a stranger's package of that name.
NEURAL_REQUIREMENT = "torch>=2.13"

_CLONE_CONSTRAINTS = Path(__file__).parents[1] / "constraints.txt"


def is_bundle() -> bool:
    """Whether this is the Windows bundle. Nothing can be added to one: torch comes in its ``neural`` edition."""
    return _installer() == BUNDLE_INSTALLER


def neural_command() -> str | None:
    """A line for a shell or Command Prompt that adds the extra to the running Python, from any folder.

    There is none for the bundle, or for an Intel Mac, for which torch has no wheel.
    """
    if is_bundle() or (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        return None
    if _installer() == "uv":  # Its environments have no pip.
        words = ["uv", "pip", "install", "--python", sys.executable]
    else:
        words = [sys.executable, "-m", "pip", "install"]
    if _CLONE_CONSTRAINTS.is_file():
        words += ["-c", str(_CLONE_CONSTRAINTS)]
    words.append(NEURAL_REQUIREMENT)
    if sys.platform == "win32":
        return " ".join(word if word.replace("-", "").isalnum() else f'"{word}"' for word in words)
    return shlex.join(words)


def _installer() -> str:
    try:
        return (metadata.distribution("mingjian").read_text("INSTALLER") or "").strip()
    except metadata.PackageNotFoundError:
        return ""
