"""Builds an exported package for pip. It needs nvcc, and neither PyTorch nor a network."""

import base64
import hashlib
import json
import os
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

_BUILD = json.loads(Path(__file__).with_name("build.json").read_text(encoding="utf-8"))
_NAME = _BUILD["name"]
_STEM = f"{_NAME.lower()}-{_BUILD['version']}"
_METADATA = f"""Metadata-Version: 2.2
Name: {_NAME}
Version: {_BUILD["version"]}
Summary: Tuned GPU kernels as PyTorch operators
Requires-Python: >=3.10
Requires-Dist: torch>=2.8
"""


def _compiler() -> list[str]:
    """CUDACXX, or else the one that built the study, or else the one on PATH."""
    chosen = os.environ.get("CUDACXX")
    for command in [[chosen]] if chosen else [_BUILD["compiler"], ["nvcc"]]:
        if shutil.which(command[0]):
            return list(command)
    raise SystemExit(f"{_NAME} needs nvcc: put it on PATH, or name it in CUDACXX")


def _library() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        shared = [*_compiler(), "--shared", "--no-device-link", "-Xcompiler=-fPIC"]
        # An empty stand-in, by whose name the loader finds the PyTorch that was imported.
        Path(folder, "empty.c").touch()
        stand_in = ["--cudart=none", f"{folder}/empty.c", "-Xlinker=-soname=libtorch.so"]
        subprocess.run([*shared, *stand_in, "-o", f"{folder}/libtorch.so"], check=True)
        # Hidden symbols keep two packages from sharing their state.
        private = [
            "-Xcompiler=-fvisibility=hidden,-fno-gnu-unique,-ffunction-sections,-fdata-sections",
            "-Xlinker=--gc-sections,--strip-all,-Bsymbolic",
        ]
        torch = [f"-Xlinker=--no-as-needed,{folder}/libtorch.so"]
        source = [*_BUILD["flags"], "sources/operators.cu", "-o", f"{folder}/operators.so"]
        subprocess.run([*shared, *private, *torch, *source], check=True)
        return Path(folder, "operators.so").read_bytes()


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    about = f"{_STEM}.dist-info"
    files = {
        str(path): path.read_bytes() for path in sorted(Path(_NAME).iterdir()) if path.is_file()
    }
    files[f"{_NAME}/liboperators.so"] = _library()
    files[f"{about}/METADATA"] = _METADATA.encode()
    files[f"{about}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: tourney\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    record = ""
    with zipfile.ZipFile(
        Path(wheel_directory, f"{_STEM}-{tag}.whl"), "w", zipfile.ZIP_DEFLATED
    ) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            record += f"{name},sha256={digest.decode()},{len(content)}\n"
        wheel.writestr(f"{about}/RECORD", f"{record}{about}/RECORD,,\n")
    return f"{_STEM}-{tag}.whl"


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with (
        tarfile.open(Path(sdist_directory, f"{_STEM}.tar.gz"), "w:gz") as archive,
        tempfile.TemporaryDirectory() as folder,
    ):
        Path(folder, "PKG-INFO").write_text(_METADATA)
        archive.add(Path(folder, "PKG-INFO"), f"{_STEM}/PKG-INFO")
        for part in "pyproject.toml", "sources", _NAME:
            archive.add(part, f"{_STEM}/{part}")
    return f"{_STEM}.tar.gz"
