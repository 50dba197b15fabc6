"""Packs the Python package and a part of an installed tree as a wheel, and prints its path.

pack_wheel.py CHECKOUT PREFIX VERSION FOLDER
"""

import base64
import hashlib
import platform
import re
import subprocess
import sys
import zipfile
from pathlib import Path

# The command is the far end of remote devices, and the headers are for kernels.
BINARIES = ("lib/liboffload.so.0", "bin/offload")

# Those of the libraries that every manylinux system has which a Rust program may need.
SYSTEM_LIBRARY = re.compile(r"(libc|libm|libdl|librt|libutil|libpthread|libgcc_s|ld-linux[\w-]*)\.so\.\d+")

METADATA = """\
Metadata-Version: 2.1
Name: offload
Version: {version}
Summary: Runs kernels on GPUs, CPUs and remote devices
License: Apache-2.0 WITH LLVM-exception
Requires-Python: >=3.10
Classifier: Typing :: Typed
"""

WHEEL = """\
Wheel-Version: 1.0
Generator: offload-xtask
Root-Is-Purelib: false
Tag: {tag}
"""


def platform_tag(binaries: list[Path]) -> str:
    """Names the oldest glibc that has all that they need, if they need nothing else."""
    facts = subprocess.check_output(["readelf", "--dynamic", "--version-info", *binaries], text=True)
    releases = [(int(major), int(minor)) for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", facts)]
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", facts)
    if not releases or not all(SYSTEM_LIBRARY.fullmatch(library) for library in needed):
        return f"linux_{platform.machine()}"
    major, minor = max(releases)
    return f"manylinux_{major}_{minor}_{platform.machine()}"


def record_of(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(contents)}\n"


def pack(checkout: Path, prefix: Path, version: str, folder: Path) -> Path:
    binaries = [prefix / name for name in BINARIES]
    tag, info = f"py3-none-{platform_tag(binaries)}", f"offload-{version}.dist-info"
    package = checkout / "bindings/python/offload"

    sources = sorted([*package.glob("*.py"), package / "py.typed"])
    files = {f"offload/{source.name}": source.read_bytes() for source in sources}
    for file in [*binaries, *sorted((prefix / "include/offload").iterdir())]:
        files[f"offload/_tree/{file.relative_to(prefix)}"] = file.read_bytes()
    files[f"{info}/LICENSE"] = (checkout / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{info}/WHEEL"] = WHEEL.format(tag=tag).encode()
    record = "".join(record_of(name, contents) for name, contents in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = folder / f"offload-{version}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, contents in files.items():
            # It has a fixed date, so the same tree gives the same wheel.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.endswith(BINARIES) else 0o100644) << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return wheel


if __name__ == "__main__":
    checkout, prefix, version, folder = sys.argv[1:]
    print(pack(Path(checkout), Path(prefix), version, Path(folder)))
