"""Several hosts on one Linux machine, each in namespaces of its own.

A host has its own name, loopback, shared memory and address on a private switch. Its own folder appears at the
same path on every host, hides those of the others, and is its home, its working folder and its temporary folder.
The hosts share only the installed programs. None can reach the real machine's network.
"""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

BOOT = 'hostname "$1" && mount -t tmpfs tmpfs /dev/shm && mount --bind "$2/$1" "$2" && cd "$2" && shift 2 && exec "$@"'


class NoNamespacesError(Exception):
    """This machine, or this user, cannot make such hosts."""


def ip(command):
    return subprocess.run(["ip", *command.split()], check=True, capture_output=True, text=True).stdout


@dataclass(frozen=True)
class Host:
    name: str
    namespace: str
    address: str
    disk: Path
    """The host's folder, as the real machine sees it."""

    def start(self, *command, env=(), **options):
        """Start a program on this host. Of the TOPICTIDE_ variables, it has only those in `env`."""
        home = self.disk.parent
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TOPICTIDE_")}
        own = {"HOME": home, "TMPDIR": home, "XDG_CACHE_HOME": user_cache_path(), **dict(env)}
        enter = ["ip", "netns", "exec", self.namespace, "unshare", "--uts", "--ipc"]
        return subprocess.Popen(
            [*enter, "sh", "-c", BOOT, "boot", self.name, home, *map(str, command)],
            env=inherited | own,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            **options,
        )

    def run(self, *command, status=0, env=()):
        """Run a program to its end, check its exit status, and return its output and its messages."""
        with self.start(*command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as program:
            try:
                output, messages = program.communicate(timeout=900)
            finally:
                program.kill()
        assert program.returncode == status and "Traceback" not in messages, messages
        return output, messages


@contextmanager
def network(*names):
    """Yield the hosts by name. Afterwards their processes, namespaces and folders are gone."""
    if missing := [program for program in ("ip", "unshare") if not shutil.which(program)]:
        raise NoNamespacesError(f"`{missing[0]}` is missing. On Debian: apt-get install iproute2 util-linux")
    switch, hosts = f"topictide-{uuid.uuid4().hex[:8]}", {}
    with tempfile.TemporaryDirectory(prefix="topictide-hosts-") as folder, ExitStack() as namespaces:
        try:
            namespaces.enter_context(_namespace(switch))
            ip(f"-n {switch} link add name switch up type bridge")
            for number, name in enumerate(names, start=1):
                host = hosts[name] = Host(name, f"{switch}-{name}", f"10.0.0.{number}", Path(folder, name))
                host.disk.mkdir()
                namespaces.enter_context(_namespace(host.namespace))
                _plug_in(host, switch, f"port{number}")
        except subprocess.CalledProcessError as error:
            raise NoNamespacesError(f"`{' '.join(error.cmd)}` fails: {error.stderr.strip()}") from error
        if refusal := host.start("true", stderr=subprocess.PIPE).communicate()[1]:
            raise NoNamespacesError(f"a host cannot start: {refusal.strip()}")
        yield hosts


@contextmanager
def _namespace(name):
    ip(f"netns add {name}")
    try:
        yield
    finally:
        for process in ip(f"netns pids {name}").split():
            with suppress(ProcessLookupError):
                os.kill(int(process), signal.SIGKILL)
        ip(f"netns delete {name}")


def _plug_in(host, switch, port):
    ip(f"-n {switch} link add name {port} type veth peer name eth0 netns {host.namespace}")
    ip(f"-n {switch} link set {port} master switch up")
    ip(f"-n {host.namespace} address add {host.address}/24 dev eth0")
    ip(f"-n {host.namespace} link set eth0 up")
    ip(f"-n {host.namespace} link set lo up")
