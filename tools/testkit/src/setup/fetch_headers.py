"""usage: fetch_headers.py <directory> <requirement> <stem>...

Unpacks the headers of a wheel, or of the wheels that its extras require, and each small library
with one of the given stems. pip would download a gigabyte to get them. Prints a digest of what was
read from each wheel.
"""

import hashlib
import subprocess
import sys
from email import message_from_bytes
from pathlib import Path, PurePosixPath
from zipfile import ZipInfo

from packaging.requirements import Requirement
from packaging.version import Version
from remotezip import RemoteZip
from requests import Session
from unearth import PackageFinder, TargetPython

# Always use the same platform, so that every machine reads the same bytes.
MACHINE: dict[str, str] = {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64"}
GLIBCS: list[str] = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 50))]
SMALL: int = 2 << 20


def pip_index() -> str:
    settings = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    urls = [line.split("'")[1] for line in settings.splitlines() if ".index-url=" in line]
    return urls[0] if urls else "https://pypi.org/simple/"


FINDER: PackageFinder = PackageFinder(
    index_urls=[pip_index()],
    only_binary=[":all:"],
    target_python=TargetPython(platforms=[f"manylinux{it}_x86_64" for it in GLIBCS]),
)
SESSION: Session = Session()


def open_wheel(requirement: Requirement) -> tuple[str, RemoteZip]:
    """Opens the oldest matching wheel, since a toolkit sets no upper bound on some components."""
    best = min(FINDER.find_matches(requirement), key=lambda it: Version(it.version), default=None)
    if best is None:
        sys.exit(f"{pip_index()} has no wheel of {requirement}")
    return f"{best.name}=={best.version}", RemoteZip(best.link.url, session=SESSION, timeout=180)


def brought_by(requirement: Requirement) -> list[Requirement]:
    _, wheel = open_wheel(requirement)
    metadata = wheel.read(next(it for it in wheel.namelist() if it.endswith("/METADATA")))
    needed = map(Requirement, message_from_bytes(metadata).get_all("Requires-Dist"))
    machines = [MACHINE | {"extra": extra} for extra in requirement.extras]
    return list({it.name: it for it in needed if any(map(it.marker.evaluate, machines))}.values())


def destination_of(member: ZipInfo, stems: tuple[str, ...]) -> PurePosixPath | None:
    """Returns where to unpack a file from under `nvidia/<directory>/`, or None to skip it."""
    path = PurePosixPath(*PurePosixPath(member.filename).parts[2:])
    library = path.name.split(".so")[0]
    if member.is_dir() or ".." in path.parts:
        return None
    if path.parts[:1] == ("include",) and not path.name.endswith(".py"):
        return path
    is_wanted = library.removeprefix("lib") in stems and member.file_size < SMALL
    return PurePosixPath("lib", f"{library}.so") if is_wanted else None


def main(directory: str, wanted: str, *stems: str) -> None:
    requirement = Requirement(wanted)
    for each in brought_by(requirement) if requirement.extras else [requirement]:
        (name, wheel), digest = open_wheel(each), hashlib.sha256()
        for member in wheel.infolist():
            if destination := destination_of(member, stems):
                content = wheel.read(member)
                digest.update(f"{destination} {len(content)}\n".encode() + content)
                Path(directory, destination).parent.mkdir(parents=True, exist_ok=True)
                Path(directory, destination).write_bytes(content)
        print(name, digest.hexdigest())


main(*sys.argv[1:])
