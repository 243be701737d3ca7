"""Installed outside the checkout. The dependencies are borrowed from this environment, to keep it quick."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import psutil
import pytest

from tests import services
from tests.needs import ROOT, missing


def install(requirement, folder):
    venv.create(folder)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, requirement], check=True)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return [folder / "bin" / "guardapp"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_demo_runs_stops_everything_and_keeps_its_data(source, tmp_path):
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT], check=True, capture_output=True
        )
    elif not (ROOT / ".git").exists():
        missing("this is not a git checkout")
    program = install(next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"), tmp_path / "venv")

    with services.guardapp("demo", tmp_path, program) as first:
        pages = [
            httpx.get(first.url + path)
            for path in ("/sign-in/", "/static/app.css", "/static/django_htmx/htmx-2.min.js")
        ]
        children = psutil.Process(first.process.pid).children()
    with services.guardapp("demo", tmp_path, program) as second:
        entries = second.command("audit", "verify").stdout

    assert [page.status_code for page in pages] == [200] * 3
    assert (len(children), any(child.is_running() for child in children), first.process.returncode) == (4, False, 0)
    assert second.passwords == first.passwords
    assert (len(first.passwords), entries) == (6, first.command("audit", "verify").stdout)


def test_manage_py_works_and_no_migration_is_missing():
    for command in (["check"], ["makemigrations", "--check", "--dry-run"]):
        environment = {"GUARDAPP_DATA": os.environ["GUARDAPP_DATA"]}
        assert subprocess.run([sys.executable, ROOT / "manage.py", *command], env=environment).returncode == 0
