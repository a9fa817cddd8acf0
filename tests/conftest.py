import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of public data sets. Tests that need it are skipped rather than download it."""
    folder = os.environ.get("NX_DDPG_DATA")
    if not folder or not (Path(folder) / "wiki.mat").exists():
        pytest.skip("NX_DDPG_DATA does not name a folder with the data sets")
    return Path(folder)
