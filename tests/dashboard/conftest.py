import pytest

from dashboard import deployment, navigation
from pipelines.office.access import OWNER
from pipelines.office.store.workspace import FileWorkspace
from tests.dashboard import driving


@pytest.fixture(autouse=True)
def restart(tmp_path, monkeypatch):
    """The pages run on a workspace. Calling this starts the server again on it, or as a demo."""

    def start(*, demo=False):
        workspace = None if demo else FileWorkspace(tmp_path / "workspace")
        monkeypatch.setattr(deployment, "current", deployment.Deployment(workspace))

    monkeypatch.setattr(deployment.Deployment, "account", lambda *_given, **_named: OWNER)
    monkeypatch.setattr(navigation, "current_page", driving.current_page)
    monkeypatch.setattr(navigation, "go", driving.go)
    start()
    return start
