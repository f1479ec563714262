import pytest
from argon2 import PasswordHasher

from pipelines.office import accounts
from pipelines.office.access import Office
from pipelines.office.store.workspace import FileWorkspace


@pytest.fixture
def office(tmp_path):
    return Office(FileWorkspace(tmp_path / "工作 区"))


@pytest.fixture
def other(tmp_path):
    return Office(FileWorkspace(tmp_path / "other"))


@pytest.fixture
def quick_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_hasher", PasswordHasher(1, 8, 1))
