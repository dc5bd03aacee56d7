"""Finds the collection's binary for a platform. An installation from git has none, and builds it on first use."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

from ansible.errors import AnsibleActionFail

COLLECTION_DIRECTORY = Path(__file__).parents[2]
GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def find_local_binary() -> Path:
    """Return the binary for the controller."""
    platform = os.uname()
    return find_binary(platform.sysname, platform.machine)


def find_binary(system: str, machine: str) -> Path:
    """Return the binary for `system` and `machine`, as `uname -sm` prints them."""
    goos, goarch = system.lower(), GO_ARCHITECTURES.get(machine, machine)
    name = f"azure_rm_vm_{goos}_{goarch}"
    prebuilt_binary = COLLECTION_DIRECTORY / "bin" / name
    if prebuilt_binary.exists():
        return prebuilt_binary
    if not (COLLECTION_DIRECTORY / "go.mod").exists():
        raise AnsibleActionFail(
            f"azure_go.compute has no binary for {system} {machine}. Delegate the task to another host, "
            "or install the collection from its git repository, which builds one with Go."
        )

    manifest = read_manifest()
    # The manifest contains a checksum of all installed files, so each revision has its own directory.
    binary = get_cache_directory() / f"{hashlib.sha256(manifest).hexdigest()[:16]}_{goos}_{goarch}" / name
    if not binary.exists():
        binary.parent.mkdir(parents=True, exist_ok=True)
        with binary.with_name("lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not binary.exists():  # another fork may have built it concurrently
                build_binary(binary, goos, goarch, json.loads(manifest)["collection_info"]["version"])
    return binary


def read_manifest() -> bytes:
    try:
        return (COLLECTION_DIRECTORY / "MANIFEST.json").read_bytes()
    except FileNotFoundError:
        raise AnsibleActionFail(
            f"{COLLECTION_DIRECTORY} is a source tree, not an installed collection. "
            "Move it out of the collections path and pass it to `ansible-galaxy collection install`."
        ) from None


def get_cache_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "azure_rm_vm"


def build_binary(binary: Path, goos: str, goarch: str, version: str) -> None:
    """Compile the collection's Go source for `goos` and `goarch`, and move it to `binary` atomically."""
    go = shutil.which("go")
    if not go:
        raise AnsibleActionFail(
            "azure_go.compute was installed from source and needs Go on the controller to build its binary once. "
            "Put `go` on PATH, or install the collection's release tarball, which includes the binaries."
        )
    temporary_path = binary.with_name("partial")
    ldflags = f"-s -w -X main.version={version}"
    process = subprocess.run(
        [go, "build", "-trimpath", "-buildvcs=false", "-ldflags", ldflags, "-o", temporary_path, "./cmd/azure_rm_vm"],
        cwd=COLLECTION_DIRECTORY,
        env={**os.environ, "CGO_ENABLED": "0", "GOOS": goos, "GOARCH": goarch, "GOWORK": "off"},
        capture_output=True,
        text=True,
        check=False,
    )
    if process.returncode != 0:
        raise AnsibleActionFail(f"Go could not build azure_go.compute for {goos}/{goarch}: {process.stderr.strip()}")
    temporary_path.replace(binary)
