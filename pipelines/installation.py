"""How this copy of Mingjian was installed, and so how to add the ``neural`` extra to it."""

import json
import platform
import shlex
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

# What the Windows bundle's builder records as Mingjian's installer.
BUNDLE_INSTALLER = "mingjian-bundle"
# Named in full: a request for "mingjian[neural]" could fetch a stranger's package of that name.
NEURAL_REQUIREMENT = "torch>=2.13"


def is_bundle() -> bool:
    """Whether this is the Windows bundle. Nothing can be added to one: torch comes in its ``neural`` edition."""
    return _recorded("INSTALLER") == BUNDLE_INSTALLER


def neural_command() -> str | None:
    """A line for a shell or Command Prompt that adds the extra to the running Python, from any folder.

    There is none for the bundle, or for an Intel Mac, for which torch has no wheel.
    """
    if is_bundle() or (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        return None
    if _recorded("INSTALLER") == "uv":  # Its environments have no pip.
        words = ["uv", "pip", "install", "--python", sys.executable]
    else:
        words = [sys.executable, "-m", "pip", "install"]
    if constraints := _clone_constraints():
        words += ["-c", str(constraints)]
    words.append(NEURAL_REQUIREMENT)
    if sys.platform == "win32":
        return " ".join(word if word.replace("-", "").isalnum() else f'"{word}"' for word in words)
    return shlex.join(words)


def _clone_constraints() -> Path | None:
    """The tested versions, if Mingjian was installed from a clone that is still there."""
    from urllib.request import url2pathname

    origin = json.loads(_recorded("direct_url.json") or "{}")
    if "dir_info" not in origin:
        return None
    constraints = Path(url2pathname(urlsplit(origin["url"]).path), "constraints.txt")
    return constraints if constraints.is_file() else None


def _recorded(name: str) -> str:
    """One of the notes that an installer leaves with a package."""
    try:
        return (metadata.distribution("mingjian").read_text(name) or "").strip()
    except metadata.PackageNotFoundError:
        return ""
