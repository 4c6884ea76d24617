import os
import subprocess
import sys
from pathlib import Path

from tests.support.rig import PATIENCE
from tests.support.ways_out import form


def test_a_program_written_against_version_1_still_runs(rig, site, to):
    command = [sys.executable, Path(__file__).parent / "released/version_1.py", site.url + site.page(form(to))]
    with subprocess.Popen(
        command, env=os.environ | {"HANDRAIL_URL": rig.url}, stdout=subprocess.PIPE, text=True
    ) as agent:
        for _ in ("consent", "payment"):
            rig.approve(rig.question())
        said = agent.communicate(timeout=PATIENCE)[0].splitlines()
    assert said == ["True", "ready", "high confirmed True A-48213 True", "False", "urn:handrail:no-task"]
    assert len(site.received(to)) == 1
