"""Runs the azure_rm_vm binary: in place on a local connection, otherwise through Ansible's module execution.

With library/, Ansible finds this file under the modules' names, so it must import nothing else of the collection
there. The collection omits those names and routes here in meta/runtime.yml, because ansible-lint checks no options of
a module that has an action plugin of the same name.
"""

from __future__ import annotations

import contextlib
import datetime
import hmac
import json
import multiprocessing
import os
import signal
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase
from ansible.release import __version__ as ansible_version
from ansible.utils.display import Display

IN_COLLECTION = __name__.startswith("ansible_collections.")
if IN_COLLECTION:
    from ..plugin_utils import binaries

# The authkey is random, generated when Ansible starts, inherited by every fork and never stored.
# A token cache that a killed run leaves on disk is therefore unreadable.
CACHE_KEY = hmac.new(multiprocessing.current_process().authkey, b"azure_rm_vm token cache", "sha256").hexdigest()

PROGRESS_PREFIX = b"progress: "

# SIGALRM implements the task's `timeout`.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM)

PYTHON_MODULE_NAMES = {"azure_rm_vm": "azure_rm_virtualmachine", "azure_rm_vm_info": "azure_rm_virtualmachine_info"}
CONNECTION_OPTIONS = {
    "ad_user",
    "adfs_authority_url",
    "api_profile",
    "auth_source",
    "cert_validation_mode",
    "client_id",
    "cloud_environment",
    "disable_instance_discovery",
    "log_mode",
    "log_path",
    "oidc_token",
    "oidc_token_file_path",
    "password",
    "profile",
    "secret",
    "subscription_id",
    "tenant",
    "thumbprint",
    "x509_certificate_path",
}

JsonObject = dict[str, Any]


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: JsonObject | None = None) -> JsonObject:
        self._supports_async = True  # not a class attribute, which 2.14's constructor would reset
        super().run(tmp, task_vars)
        args = {**self._get_azcollection_defaults(), **self._task.args}

        if self._is_local() and not self._connection.become and not self._task.async_val:
            binary = self._find_binary()
            if os.access(binary, os.X_OK):
                return self._run_in_place(binary, args, task_vars or {})

        result: JsonObject = self._execute_module(
            module_args=json.loads(encode_json(args)),
            task_vars=task_vars,
            wrap_async=self._task.async_val and not self._connection.has_native_async,
        )
        return result

    def _configure_module(self, module_name: str, module_args: JsonObject, task_vars: JsonObject) -> object:
        """Make Ansible transfer the target's binary instead of the collection's documentation stub."""
        if IN_COLLECTION and module_name == self._task.action:
            binary = self._find_binary()
            self._shared_loader_obj.module_loader.add_directory(str(binary.parent))
            module_name = f"ansible.legacy.{binary.name}"
        return super()._configure_module(module_name, module_args, task_vars)

    def _get_azcollection_defaults(self) -> JsonObject:
        """Return the connection options in the `module_defaults` of azure.azcollection.

        Ansible applies them to no other collection, so a renamed task would use another subscription.
        """
        entries = {name: entry for scope in self._task.module_defaults or () for name, entry in scope.items()}
        module_name = self._task.action.rpartition(".")[2]
        python_module_name = PYTHON_MODULE_NAMES.get(module_name, module_name)
        defaults: JsonObject = {}
        for name in ("group/azure.azcollection.all", f"azure.azcollection.{python_module_name}"):
            if name in entries:
                defaults.update(self._templar.template(entries[name]) or {})
        return {name: value for name, value in defaults.items() if name in CONNECTION_OPTIONS}

    def _is_local(self) -> bool:
        return bool(self._connection.transport == "local")

    def _find_binary(self) -> Path:
        if IN_COLLECTION:
            return binaries.find_local_binary() if self._is_local() else binaries.find_binary(*self._get_platform())
        path = self._shared_loader_obj.module_loader.find_plugin(self._task.action)
        if not path:
            raise AnsibleActionFail(f"Found no {self._task.action} binary: put it in library/ or set ANSIBLE_LIBRARY.")
        return Path(path)

    def _get_platform(self) -> tuple[str, str]:
        """Return the operating system and the machine type of the remote host."""
        process = self._low_level_execute_command("uname -sm", sudoable=False)
        words = process["stdout"].split()
        if process["rc"] != 0 or len(words) < 2:
            raise AnsibleActionFail(
                f"`uname -sm` failed on the target; use delegate_to: localhost. {process['stderr']}"
            )
        return words[-2], words[-1]  # login scripts may print before it

    def _run_in_place(self, binary: Path, args: JsonObject, task_vars: JsonObject) -> JsonObject:
        task = self._task
        environment: JsonObject = {}
        self._compute_environment_string(environment)
        display = Display()
        display.vvv(f"Running {binary} in place")

        def show_progress(message: str) -> None:
            # On stderr, because stdout belongs to the callback, which may print JSON.
            display.display(f"[{task_vars.get('inventory_hostname')}] {message}", stderr=True)

        flags = {
            "_ansible_check_mode": bool(task.check_mode),
            "_ansible_diff": task.diff,
            "_ansible_no_log": task.no_log,
        }
        return call_binary(
            binary,
            task.action,
            {**args, **flags},
            environment=environment,
            working_directory=self._loader.get_basedir(),
            on_progress=None if task.no_log else show_progress,
        )


def call_binary(
    binary: Path,
    module_name: str,
    args: Mapping[str, object],
    *,
    environment: Mapping[str, object] | None = None,
    working_directory: str | None = None,
    on_progress: Callable[[str], None] | None = None,
) -> JsonObject:
    """Run the module `module_name` of `binary` and return its result, which has `failed` and `msg` on failure.

    `args` go through a pipe, so that secrets reach neither the disk nor a command line. `environment` is added to the
    process environment, and `on_progress` receives each progress message.
    """
    internal_args = {
        "_ansible_module_name": module_name,
        "_ansible_version": ansible_version,
        "_ansible_azure_rm_vm_cache": {"dir": constants.DEFAULT_LOCAL_TMP, "key": CACHE_KEY},
        "_ansible_azure_rm_vm_progress": on_progress is not None,
    }
    encoded_args = encode_json({**args, **internal_args}).encode()
    try:
        process = subprocess.Popen(
            [binary, "/dev/stdin"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **{name: str(value) for name, value in environment.items()}} if environment else None,
            cwd=working_directory,
        )
    except OSError as error:
        raise AnsibleActionFail(f"Cannot run {binary}: {error.strerror}. Is it built for this platform?") from None
    assert process.stdin and process.stdout

    output_lines = []
    with forward_stop_signals(process), process:
        # The binary stops reading at its size limit, and reports that in its result.
        with contextlib.suppress(BrokenPipeError), process.stdin:
            process.stdin.write(encoded_args)
        for line in process.stdout:
            if on_progress and line.startswith(PROGRESS_PREFIX):
                on_progress(line.removeprefix(PROGRESS_PREFIX).decode(errors="replace").rstrip())
            else:
                output_lines.append(line)
    return parse_result(output_lines, process.returncode)


@contextlib.contextmanager
def forward_stop_signals(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Send SIGTERM to `process` for each stop signal, and defer Ansible's handling until the block exits.

    The binary is never killed: after SIGTERM it restarts a VM that it deallocated, within `operation_timeout`.
    """
    received_signals = []

    def terminate_process(signal_number: int, _frame: object) -> None:
        received_signals.append(signal_number)
        process.terminate()

    original_handlers = {
        number: signal.signal(number, terminate_process)
        for number in STOP_SIGNALS
        if signal.getsignal(number) != signal.SIG_IGN  # nohup ignores SIGHUP
    }
    try:
        yield
    finally:
        for number, handler in original_handlers.items():
            signal.signal(number, handler)
        for signal_number in received_signals:
            signal.raise_signal(signal_number)


def parse_result(output_lines: list[bytes], exit_code: int) -> JsonObject:
    """Return the JSON result on the last of `output_lines`, or a failure that contains the whole output."""
    with contextlib.suppress(IndexError, ValueError):
        result = json.loads(output_lines[-1])
        if isinstance(result, dict):
            return result
    return {
        "failed": True,
        "msg": f"The binary exited with code {exit_code} and returned no result; see module_stdout.",
        "module_stdout": b"".join(output_lines).decode(errors="replace"),
        "rc": exit_code,
    }


def encode_json(args: JsonObject) -> str:
    return json.dumps(args, default=convert_to_json_type)


def convert_to_json_type(value: object) -> object:
    """Return `value`, a YAML or template type that JSON lacks, as a JSON type. Ansible 2.14 fails on these."""
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not getattr(value, "__ENCRYPTED__", False):
        return list(value)
    return str(value)  # decrypts a vault value
