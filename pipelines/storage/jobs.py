"""The three jobs, as model files and the workspace name them."""

from typing import Literal

from pipelines.i18n import Message

Job = Literal["risk", "drills", "charges"]
JOBS: dict[Job, Message] = {
    "risk": Message("Risk"),
    "drills": Message("Drills"),
    "charges": Message("Charges"),
}
