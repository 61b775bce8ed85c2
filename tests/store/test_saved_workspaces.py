"""Every released format still opens whole.

Each archive in workspaces/ is a small workspace as that format's release left it, made from demo
reviews, with `expected.json`: an invitation's secret, and all that the release exported from it.
"""

import json
import zipfile
from pathlib import Path

import pytest

from ratcot.store.database import FORMAT_VERSION, Workspace
from ratcot.workspace import access
from ratcot.workspace.exporting import export_lines
from ratcot.workspace.studies import get_study


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_saved_workspace_opens_with_its_data_results_and_links(home, version):
    with zipfile.ZipFile(Path(__file__).parent / "workspaces" / f"format-{version}.zip") as archive:
        archive.extractall(home)
    expected, workspace = json.loads((home / "expected.json").read_text()), Workspace()
    study = get_study(workspace, "saved")
    assert study.guidelines == "Judge the verdict."
    assert access.signed_in(workspace, access.sign_in(workspace, expected["link_token"])).name == "invited"
    for what, rows in expected["exports"].items():
        now = [json.loads(line) for line in export_lines(workspace, study, what)]
        assert [{field: new[field] for field in old} for old, new in zip(rows, now, strict=True)] == rows
