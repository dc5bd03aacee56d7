"""Inventory of Azure VMs. The binary reads Azure; this plugin filters, names and groups the hosts."""

from __future__ import annotations

DOCUMENTATION = r"""
name: azure_rm
short_description: Azure virtual machines and scale set members as hosts
description:
  - Reads a YAML file whose name ends in C(azure_rm.yml) or C(azure_rm.yaml).
  - Accepts the options and returns the host variables of C(azure.azcollection.azure_rm). It needs no Python package.
  - If any list cannot be read, the source fails. A partial result is never returned or cached.
  - Credentials come from the options, the environment, the credentials file or the Azure CLI, as for the modules.
extends_documentation_fragment:
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
options:
  plugin:
    description: Selects this plugin.
    type: str
    required: true
  subscriptions:
    description:
      - IDs or names of the subscriptions to read, or C(*) for all that the credentials can read.
      - The default is the one subscription of the credentials.
    type: list
    elements: str
  include_vm_resource_groups:
    description:
      - Resource groups whose VMs are hosts, or C(*) for all.
      - The comma-separated variable C(ANSIBLE_AZURE_VM_RESOURCE_GROUPS) overrides it.
    type: list
    elements: str
    default: ["*"]
  include_vmss_resource_groups:
    description:
      - Resource groups whose Uniform scale sets supply hosts, or C(*) for all. Members of Flexible sets are VMs.
      - The comma-separated variable C(ANSIBLE_AZURE_VMSS_RESOURCE_GROUPS) overrides it.
    type: list
    elements: str
    default: []
  include_arc_resource_groups:
    description: Not supported. The source fails unless it is empty.
    type: list
    elements: str
    default: []
  include_hcivm_resource_groups:
    description: Not supported. The source fails unless it is empty.
    type: list
    elements: str
    default: []
  include_guest_details:
    description:
      - Read C(os_name) and C(os_version), which takes one request for each host that passes the filters.
      - They are also read if an expression in the file names them.
    type: bool
    default: false
  default_host_filters:
    description: Conditions that are added to I(exclude_host_filters).
    type: list
    default: ['powerstate != "running"', 'provisioning_state != "succeeded"']
  exclude_host_filters:
    description: Conditions of which any true one excludes a host.
    type: list
    default: []
  include_host_filters:
    description: Conditions of which one must be true for a host to be included.
    type: list
    default: [true]
  hostnames:
    description:
      - Expressions for the host name. The first non-empty value is used. C(default) is the default name.
      - Two hosts with the same name are an error.
    type: list
    elements: str
    default: [default]
  plain_host_names:
    description: Omit the hash suffix from the default name.
    type: bool
    default: false
  hostvar_expressions:
    description: Variables to set, as a dictionary of expressions. If it is set, I(compose) is ignored.
    type: dict
  conditional_groups:
    description: Groups to create, as a dictionary of conditions, in addition to I(groups).
    type: dict
  fail_on_template_errors:
    description:
      - Fail if an expression fails. Otherwise the expression is skipped, and a filter counts as false.
      - The default is the value of I(strict) if the file sets that, and otherwise true.
    type: bool
  use_contrib_script_compatible_sanitization:
    description: Keep C(-) in group names.
    type: bool
    default: false
  operation_timeout: {description: Seconds after which reading Azure fails. The default is 3600., type: int}
  batch_fetch: {description: Ignored. This plugin reads lists and sends no batches., type: bool}
  batch_fetch_interval: {description: Ignored., type: int}
  batch_fetch_timeout: {description: Ignored., type: int}
  auth_source: {description: Source of the credentials. C(ANSIBLE_AZURE_AUTH_SOURCE) overrides it., type: str}
  profile: {description: Section of the credentials file., type: str}
  subscription_id: {description: Subscription to read without I(subscriptions). May be a template., type: str}
  tenant: {description: ID or domain name of the tenant. May be a template., type: str}
  client_id: {description: Application ID of the service principal. May be a template., type: str}
  secret: {description: Client secret of the service principal. May be a template., type: str}
  oidc_token: {description: Federated token of the service principal. May be a template., type: str}
  oidc_token_file_path: {description: File that contains the federated token., type: str}
  x509_certificate_path: {description: File with the certificate and its private key., type: str}
  thumbprint: {description: Thumbprint of that certificate., type: str}
  ad_user: {description: User to sign in as., type: str}
  password: {description: Password of that user., type: str}
  cloud_environment: {description: Name of the cloud or URL of its Resource Manager., type: str}
  adfs_authority_url: {description: Authority that replaces the default of the cloud., type: str}
  cert_validation_mode: {description: C(validate) or C(ignore)., type: str}
  disable_instance_discovery: {description: Skip OpenID discovery for a private authority., type: bool}
  api_profile: {description: Ignored., type: str}
  log_mode: {description: C(file) writes the wire log to I(log_path)., type: str}
  log_path: {description: File for the wire log., type: str}
"""

EXAMPLES = r"""
plugin: azure_go.compute.azure_rm
subscriptions: ["*"]
keyed_groups:
  - key: tags.role | default('none')
    prefix: role
"""

# Ansible's documentation tools require the imports to follow the documentation.
# ruff: noqa: E402
import hashlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from ansible import template
from ansible.errors import AnsibleError, AnsibleParserError
from ansible.inventory.data import InventoryData
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable

from ..action.run_binary import CONNECTION_OPTIONS, JsonObject, call_binary, encode_json
from ..plugin_utils.binaries import find_local_binary

# Since 2.19 only trusted strings are templates. Before, every string is one unless it is marked unsafe.
HAS_TRUSTED_TEMPLATES = hasattr(template, "trust_as_template")
if not HAS_TRUSTED_TEMPLATES:
    from ansible.utils.unsafe_proxy import wrap_var

Condition = Union[str, bool]

TEMPLATED_OPTIONS = {"tenant", "client_id", "secret", "subscription_id", "oidc_token"}
SECRET_OPTIONS = {"secret", "password", "oidc_token"}
GROUP_VARIABLES = {
    "include_vm_resource_groups": "ANSIBLE_AZURE_VM_RESOURCE_GROUPS",
    "include_vmss_resource_groups": "ANSIBLE_AZURE_VMSS_RESOURCE_GROUPS",
}
EXPRESSION_OPTIONS = ("hostnames", "hostvar_expressions", "compose", "conditional_groups", "groups", "keyed_groups")

# The variables that a list may omit, and that the instance view of one VM has.
GUEST_VARIABLES = {"os_name", "os_version", "hyper_v_generation", "computer_name"}

# The default filters, which skip Jinja: a host matches if the variable differs from the value.
NATIVE_FILTERS = {
    'powerstate != "running"': ("powerstate", "running"),
    'provisioning_state != "succeeded"': ("provisioning_state", "succeeded"),
}

# The variables and files that select the identity, cloud or subscription. They are part of the cache key.
SCOPE_VARIABLE_PATTERN = re.compile(
    r"(ANSIBLE_)?(AZURE|ARM)_.*(SUBSCRIPTION|TENANT|CLIENT_ID|USER|PROFILE|ENVIRONMENT|METADATA|SOURCE|CONFIG_DIR)"
)


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):
    NAME = "azure_go.compute.azure_rm"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith(("azure_rm.yml", "azure_rm.yaml"))

    def parse(self, inventory: InventoryData, loader: DataLoader, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache=cache)
        self._load_options(path)
        cache_key = f"{self.get_cache_key(path)}_{hash_scope(self._args)}"
        cached = self._cache.get(cache_key) if cache and self.get_option("cache") else None

        all_hosts = cached["hosts"] if cached else self._run_binary()["hosts"]
        self._guest_details: JsonObject = cached["guest_details"] if cached else {}
        named_hosts = self._assign_names(self._select_hosts(all_hosts))
        self._add_hosts(named_hosts)

        if self.get_option("cache") and (not cached or self._guest_details != cached["guest_details"]):
            self._cache[cache_key] = {"hosts": all_hosts, "guest_details": self._guest_details}

    def _load_options(self, path: str) -> None:
        """Read and validate the file at `path`, and set `_args` to the arguments of the binary."""
        config = self._read_config_data(path)
        for name in sorted(set(map(str, config)) - set(self._options)):
            self.display.warning(f"{path}: {name} is not an option of {self.NAME}, and is ignored.")
        for name in ("include_arc_resource_groups", "include_hcivm_resource_groups"):
            if self.get_option(name):
                raise AnsibleParserError(
                    f"{name} is set, but {self.NAME} lists no Arc machines or Stack HCI VMs. "
                    "Move the option to a second inventory file that uses azure.azcollection.azure_rm."
                )
        if self.get_option("hostvar_expressions") and self.get_option("compose"):
            self.display.warning(f"{path}: compose is ignored, because hostvar_expressions is set. Merge the two.")
        if self.get_option("use_contrib_script_compatible_sanitization"):
            self._sanitize_group_name = lambda name: re.sub(r"[^A-Za-z0-9_-]", "_", name)
        self._strict = self.get_option("fail_on_template_errors")
        if self._strict is None:
            self._strict = self.get_option("strict") if "strict" in config else True

        names = (*CONNECTION_OPTIONS, *GROUP_VARIABLES, "subscriptions", "operation_timeout")
        self._args = {name: self.get_option(name) for name in names if self.get_option(name) is not None}
        self.templar.available_variables = self._vars
        for name in TEMPLATED_OPTIONS & set(self._args):
            self._args[name] = self.templar.template(self._args[name])
        for name, variable in GROUP_VARIABLES.items():
            if os.environ.get(variable):
                self._args[name] = [group.strip() for group in os.environ[variable].split(",") if group.strip()]
        if os.environ.get("ANSIBLE_AZURE_AUTH_SOURCE"):
            self._args.pop("auth_source", None)

    def _run_binary(self, **extra_args: object) -> JsonObject:
        result = call_binary(find_local_binary(), "azure_rm_inventory", {**self._args, **extra_args})
        for warning in result.get("warnings", []):
            self.display.warning(warning)
        if result.get("failed"):
            raise AnsibleParserError(f"{result['msg']} {result.get('module_stdout', '')}".strip())
        return result

    def _select_hosts(self, hosts: list[JsonObject]) -> list[JsonObject]:
        """Return the variables of the `hosts` that pass the filters.

        Filters that need no guest variable run first, so that guest details are read for as few hosts as possible.
        """
        exclude_filters = [*self.get_option("default_host_filters"), *self.get_option("exclude_host_filters")]
        include_filters = self.get_option("include_host_filters")
        late_excludes = [condition for condition in exclude_filters if find_guest_variables(condition)]
        early_excludes = [condition for condition in exclude_filters if condition not in late_excludes]
        early_includes, late_includes = include_filters, [True]
        if find_guest_variables(include_filters):
            early_includes, late_includes = late_includes, early_includes

        name_variable = "name" if self.get_option("plain_host_names") else "default_inventory_hostname"
        hosts = [mark_unsafe({**host, "default_inventory_hostname": host[name_variable]}) for host in hosts]
        hosts = self._filter_hosts(hosts, early_excludes, early_includes)
        self._add_guest_details(hosts, find_guest_variables([late_excludes, late_includes]))
        hosts = self._filter_hosts(hosts, late_excludes, late_includes)

        variables = find_guest_variables([self.get_option(name) for name in EXPRESSION_OPTIONS])
        self._add_guest_details(hosts, GUEST_VARIABLES if self.get_option("include_guest_details") else variables)
        return hosts

    def _filter_hosts(
        self, hosts: list[JsonObject], excludes: Sequence[Condition], includes: Sequence[Condition]
    ) -> list[JsonObject]:
        return [host for host in hosts if not self._matches_any(excludes, host) and self._matches_any(includes, host)]

    def _matches_any(self, conditions: Sequence[Condition], host: JsonObject) -> bool:
        return any(self._evaluate_filter(condition, host) for condition in conditions)

    def _evaluate_filter(self, condition: Condition, host: JsonObject) -> bool:
        if isinstance(condition, bool):
            return condition
        if str(condition) in NATIVE_FILTERS:
            variable, value = NATIVE_FILTERS[condition]
            return bool(host[variable] != value)
        source = f"{{% if {condition} %}}matched{{% endif %}}"
        self.templar.available_variables = host
        try:
            return bool(self.templar.template(template.trust_as_template(source) if HAS_TRUSTED_TEMPLATES else source))
        except Exception as error:  # a Jinja filter can raise any type
            if self._strict:
                raise AnsibleParserError(f"The host filter {condition} failed for {host['id']}: {error}") from None
            return False

    def _add_guest_details(self, hosts: list[JsonObject], variables: Iterable[str]) -> None:
        """Add the guest variables to each of `hosts` that is missing one of `variables`."""
        hosts = [host for host in hosts if any(host.get(variable) is None for variable in variables)]
        unread_ids = [host["id"] for host in hosts if host["id"] not in self._guest_details]
        if unread_ids:
            fetched = self._run_binary(guest_details_for=unread_ids)["guest_details"]
            self._guest_details = {**self._guest_details, **dict(zip(unread_ids, fetched))}
        for host in hosts:
            host.update(mark_unsafe(self._guest_details[host["id"]]))

    def _assign_names(self, hosts: list[JsonObject]) -> dict[str, JsonObject]:
        """Return `hosts` by host name."""
        named_hosts: dict[str, JsonObject] = {}
        for host in hosts:
            name = self._get_host_name(host)
            if name in named_hosts:
                raise AnsibleParserError(
                    f"{named_hosts[name]['id']} and {host['id']} would both be the host {name}. "
                    "Make hostnames unique, as with `name ~ '_' ~ resource_group`, or exclude one of them."
                )
            named_hosts[name] = host
        return named_hosts

    def _get_host_name(self, host: JsonObject) -> str:
        for expression in self.get_option("hostnames"):
            try:
                name = (
                    host["default_inventory_hostname"] if expression == "default" else self._compose(expression, host)
                )
            except Exception as error:  # a Jinja filter can raise any type
                if self._strict:
                    raise AnsibleParserError(f"hostnames: {expression} failed for {host['id']}: {error}") from None
                continue
            if name:
                return name if isinstance(name, str) else str(name)
        raise AnsibleParserError(f"hostnames: no expression has a value for {host['id']}. Add `default` to the list.")

    def _add_hosts(self, named_hosts: dict[str, JsonObject]) -> None:
        """Add `named_hosts` with their variables and groups, or none of them if an expression fails."""
        new_names = [name for name in named_hosts if name not in self.inventory.hosts]
        expressions = self.get_option("hostvar_expressions") or self.get_option("compose")
        groups = {**self.get_option("groups"), **(self.get_option("conditional_groups") or {})}
        try:
            for name, host in named_hosts.items():
                self.inventory.add_host(name)
                addresses = [*host["public_ipv4_address"], *host["private_ipv4_addresses"]]
                variables = {"ansible_host": next(filter(None, addresses), None), **host}
                for variable, value in variables.items():
                    self.inventory.set_variable(name, variable, value)
                self._set_composite_vars(expressions, variables, name, strict=self._strict)
                self._add_host_to_composed_groups(groups, variables, name, strict=self._strict)
                self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, name, strict=self._strict)
        except AnsibleError:
            # Ansible retains the hosts of a source that failed.
            for name in set(new_names) & set(self.inventory.hosts):
                self.inventory.remove_host(self.inventory.hosts[name])
            raise


def find_guest_variables(expressions: object) -> set[str]:
    """Return the guest variables that are named anywhere in `expressions`, a string or a nested collection."""
    return GUEST_VARIABLES & set(re.findall(r"\w+", str(expressions).replace("\\n", " ")))


def mark_unsafe(value: Any) -> Any:  # noqa: ANN401 (any JSON value)
    """Return `value` with no string that Ansible would evaluate as a template. Anyone who can tag a VM writes these."""
    if HAS_TRUSTED_TEMPLATES:
        return value
    if isinstance(value, str):
        return wrap_var(value) if "{" in value else value
    if isinstance(value, dict):
        return {mark_unsafe(key): mark_unsafe(item) for key, item in value.items()}
    if isinstance(value, list):
        return [mark_unsafe(item) for item in value]
    return value


def hash_scope(args: Mapping[str, object]) -> str:
    """Return a hash of all that selects which VMs `args` list. It covers no secret."""
    cli_directory = Path(os.environ.get("AZURE_CONFIG_DIR", "~/.azure"))
    files = [Path(file).expanduser() for file in (cli_directory / "azureProfile.json", "~/.azure/credentials")]
    scope = {
        "options": sorted((name, value) for name, value in args.items() if name not in SECRET_OPTIONS),
        "variables": sorted(item for item in os.environ.items() if SCOPE_VARIABLE_PATTERN.match(item[0])),
        "files": [file.stat().st_mtime_ns for file in files if file.exists()],
    }
    return hashlib.sha256(encode_json(scope).encode()).hexdigest()[:16]
