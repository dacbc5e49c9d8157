import json
import os
import re
import shutil
import subprocess

import pytest

from graphstore.mirror.jars import VERSION
from tests.servers import SCRIPT, unavailable

PASSWORDS = {"TOPICTIDE_GRAPH_PASSWORD": "for-the-graph", "TOPICTIDE_CATALOG_PASSWORD": "for-the-catalog"}


def config(passwords, *options):
    if not (program := shutil.which("docker-compose")):
        unavailable("Install docker-compose, for example from conda-forge. No Docker engine is needed.")
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("TOPICTIDE_")
    } | passwords
    command = [program, "--env-file", os.devnull, *options, "config", "--format", "json"]
    return subprocess.run(command, cwd=SCRIPT.parent.parent, env=environment, capture_output=True, text=True)


def test_the_services_are_pinned_checked_lasting_and_private():
    done = config(PASSWORDS)
    assert done.returncode == 0, done.stderr
    services = json.loads(done.stdout)["services"]
    assert services["graph"]["image"] == f"neo4j:{VERSION}-community"
    assert services["graph"]["environment"]["NEO4J_server_memory_heap_max__size"] == "2g"
    for service in services.values():
        assert re.search(r":\d+\.\d+", service["image"])
        assert service["healthcheck"]["test"]
        assert {volume["type"] for volume in service["volumes"]} == {"volume"}
        assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}


def test_the_dask_profile_stays_on_loopback_and_gives_workers_the_passwords():
    done = config(PASSWORDS, "--profile", "dask")
    assert done.returncode == 0, done.stderr
    services = json.loads(done.stdout)["services"]
    assert services["workers"]["environment"] == PASSWORDS
    for service in (services["scheduler"], services["workers"]):
        command = service["command"]
        assert service["network_mode"] == "host"
        assert re.match(r"FROM python:\d+\.\d+\.\d+", service["build"]["dockerfile_inline"])
        assert '".[dask,methods]"' in service["build"]["dockerfile_inline"]
        for option in ("--host", "--dashboard-address"):
            assert command[command.index(option) + 1].startswith("127.0.0.1")


@pytest.mark.parametrize("missing", PASSWORDS)
def test_there_is_no_default_password(missing):
    done = config({name: value for name, value in PASSWORDS.items() if name != missing})
    assert done.returncode != 0
    assert missing in done.stderr
