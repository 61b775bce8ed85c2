from unittest.mock import patch

import pytest

from ratcot.store.database import Workspace
from ratcot.worker import features, translating
from tests.commands import ratcot
from tests.neural.models import teach_marian
from tests.worker.small import QUICK, SHARD_WORDS, half_translated, outcome, save_tiny_encoder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    save_tiny_encoder(folder := tmp_path_factory.mktemp("encoder"))
    return str(folder)


@pytest.fixture(scope="session")
def command(tiny_encoder, tmp_path_factory):
    """Trains on `half_translated`."""
    teach_marian(translator := tmp_path_factory.mktemp("translator"))
    models = ["--encoder", tiny_encoder, "--translator", str(translator), "--device", "cpu"]
    changes = [f"--set={name}={value}" for name, value in QUICK.items()]
    return ["train", "reviews", "--labelled", "0.5", "--seeds", "2", "--rounds", "3", *models, *changes]


@pytest.fixture(scope="session")
def undisturbed(command, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("undisturbed"))
    study = half_translated(workspace)
    with patch.object(features, "_SHARD_WORDS", SHARD_WORDS), patch.object(translating, "_SHARD_WORDS", SHARD_WORDS):
        result = ratcot(*command, RATCOT_HOME=str(workspace.folder))
    assert result.returncode == 0, result.stderr
    return outcome(workspace, study)


@pytest.fixture
def small_shards(monkeypatch):
    for module in (features, translating):
        monkeypatch.setattr(module, "_SHARD_WORDS", SHARD_WORDS)
