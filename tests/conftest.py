import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _keep_away_from_the_users_indexes(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("LOOKALIKE_INDEX", raising=False)
    monkeypatch.setenv("LOOKALIKE_HOME", str(tmp_path_factory.mktemp("home")))
