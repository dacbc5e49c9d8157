"""A Neo4j process with all its files in one folder, on a loopback port."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from graphstore.errors import StoreError
from graphstore.mirror.jars import jar_folder

LOOPBACK = "127.0.0.1"
OLDEST_JAVA = 17
INSTALL_JAVA = (
    "Install Java 21, or set JAVA_HOME to it. Debian and Ubuntu: `sudo apt install default-jre-headless`. "
    "macOS: `brew install --cask temurin@21`. Windows: `winget install EclipseAdoptium.Temurin.21.JRE`."
)
SERVER, ADMIN = "org.neo4j.server.CommunityEntryPoint", "org.neo4j.cli.AdminTool"
JAVA_OPTIONS = (
    *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")),
    "-Dfile.encoding=UTF-8",
    "-XX:+UseParallelGC",
    "-XX:MetaspaceSize=256m",
    "-XX:+ExitOnOutOfMemoryError",
)
SETTINGS = {
    "server.bolt.enabled": "true",
    "server.http.enabled": "false",
    "server.memory.pagecache.size": "512m",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "dbms.usage_report.enabled": "false",
    "dbms.security.allow_csv_import_from_file_urls": "false",
}
IMPORT_MEMORY = "1g"
"""The importer takes this much heap, and at most as much again outside it."""
START_SECONDS = 600
STOP_SECONDS = 120


@dataclass(frozen=True)
class LocalServer:
    """The server of `folder`. Its processes are known by their working folder, which stays true after a move."""

    folder: Path
    heap: str = "1600m"
    host: str = LOOPBACK

    @property
    def home(self) -> Path:
        """Holds all that is made from the data. The password and the port lie outside it, and so outlast it."""
        return self.folder / "home"

    @property
    def password_file(self) -> Path:
        return self.folder / "password"

    @property
    def password(self) -> str:
        return self.password_file.read_text(encoding="utf-8")

    @property
    def url(self) -> str:
        return f"bolt://{self.host}:{self._port_file.read_text()}"

    def create(self, password: str | None = None) -> None:
        """Make an empty database, in place of any other."""
        self.discard()
        self.folder.mkdir(exist_ok=True)
        self.folder.chmod(0o700)
        if password or not (self.password_file.exists() and self.password):
            self.password_file.touch(0o600)
            self.password_file.write_text(password or secrets.token_hex(16), encoding="utf-8")
        (self.home / "conf").mkdir(parents=True)
        self._configure()
        # A file keeps the password out of the list of processes.
        quoted = self.password.replace("\\", "\\\\").replace('"', '\\"')
        (arguments := self.home / "password.args").write_text(f'-- "{quoted}"', encoding="utf-8")
        self._administer("dbms", "set-initial-password", f"@{arguments}", options=["-XX:TieredStopAtLevel=1"])
        arguments.unlink()

    def import_files(self, arguments: Path) -> None:
        """Fill the new database from the files that a file of arguments in `home` names."""
        self._administer(
            *(
                "database",
                "import",
                "full",
                "neo4j",
                f"--max-off-heap-memory={IMPORT_MEMORY}",
                f"@{arguments}",
            ),
            options=[f"-Xmx{IMPORT_MEMORY}"],
            within=arguments.parent,
        )

    def start(self) -> None:
        """Start the server unless it runs, and wait until it is ready. It outlives this program."""
        log = self.home / "console.log"
        if not (process := self.process()):
            self.kill()  # an importer whose parent died
            self._configure()
            options = (f"-Xmx{self.heap}", "-Xms512m", "-Xmn256m")
            folders = (f"--home-dir={self.home}", f"--config-dir={self.home / 'conf'}")
            process = self._java(options, [SERVER, "--console-mode", *folders], log, self.home)
        deadline = time.monotonic() + START_SECONDS
        while b" Started." not in log.read_bytes():
            if _has_ended(process) or time.monotonic() > deadline:
                self.kill()
                raise _failure("Neo4j did not start", log)
            time.sleep(0.1)

    def process(self) -> psutil.Process | None:
        return next(iter(self._processes(SERVER)), None)

    def stop(self) -> None:
        """Let the server write out its changes, so that its next start is quick."""
        if process := self.process():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            _await_end(process)
        self.kill()

    def kill(self) -> None:
        for process in self._processes(SERVER, ADMIN):
            with suppress(psutil.NoSuchProcess):
                process.kill()
            _await_end(process)

    def discard(self) -> None:
        """End the server, and delete its database and logs."""
        self.kill()
        if self.home.exists():
            shutil.rmtree(self.home)

    @property
    def _port_file(self) -> Path:
        return self.folder / "port"

    def _configure(self) -> None:
        """Write the settings, with the port that the server had before if that is free."""
        try:
            probe = socket.create_server((self.host, int(self._port_file.read_text())))
        except (OSError, ValueError):
            probe = socket.create_server((self.host, 0))
        with probe:
            port = probe.getsockname()[1]
        self._port_file.write_text(str(port))
        address = {f"server.bolt.{kind}_address": f"{self.host}:{port}" for kind in ("listen", "advertised")}
        lines = (f"{name}={value}\n" for name, value in (SETTINGS | address).items())
        (self.home / "conf" / "neo4j.conf").write_text("".join(lines))

    def _administer(self, *arguments: str, options: Sequence[str], within: Path | None = None) -> None:
        log = self.home / "admin.log"
        process = self._java(options, [ADMIN, *arguments], log, within or self.home)
        try:
            if process.wait():
                raise _failure(f"Neo4j's `{' '.join(arguments[:2])}` failed", log)
        finally:
            self.kill()

    def _java(self, options: Sequence[str], program: Sequence[str], log: Path, within: Path) -> psutil.Popen:
        command = [find_java(), "-cp", str(jar_folder() / "*"), *JAVA_OPTIONS, *options, *program]
        # glibc would keep a pool of freed memory for each thread.
        own = {"NEO4J_HOME": str(self.home), "NEO4J_CONF": str(self.home / "conf"), "MALLOC_ARENA_MAX": "2"}
        with log.open("wb") as output:
            return psutil.Popen(
                command,
                cwd=within,
                env=os.environ | own,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )

    def _processes(self, *programs: str) -> list[psutil.Process]:
        home, found = self.home.resolve(), []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if set(programs) & set(process.cmdline()) and Path(process.cwd()).is_relative_to(home):
                    found.append(process)
        return found


def find_java() -> str:
    folder = Path(home, "bin") if (home := os.environ.get("JAVA_HOME")) else None
    java = (folder and shutil.which("java", path=folder)) or shutil.which("java")
    # On macOS a `java` exists before any is installed, and gives no version.
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    if not (java and (version := re.search(r'version "(?:1\.)?(\d+)', said))):
        raise StoreError(f"Neo4j needs Java, and none was found.\n{INSTALL_JAVA}")
    if int(version[1]) < OLDEST_JAVA:
        raise StoreError(
            f"Neo4j needs Java {OLDEST_JAVA} or later, and {java} is {version[1]}.\n{INSTALL_JAVA}"
        )
    return java


def _has_ended(process: psutil.Process) -> bool:
    """A process that nobody has waited for stays listed. Its files are free once its other threads are gone."""
    try:
        return not process.is_running() or (
            process.status() == psutil.STATUS_ZOMBIE and process.num_threads() < 2
        )
    except psutil.NoSuchProcess:
        return True


def _await_end(process: psutil.Process) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    while not _has_ended(process) and time.monotonic() < deadline:
        time.sleep(0.05)


def _failure(what: str, log: Path) -> StoreError:
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
    causes = (
        [line for line in lines if re.search("Caused by|ERROR|Error", line)] or lines or ["it was killed"]
    )
    return StoreError(
        f"{what}: {causes[-1].strip()[:300]}\n"
        f"Check that 3 GB of memory and enough disk are free, and try again. {log} has the details."
    )
