---
namespace: azure_go
name: compute
version: 0.2.0
description: Manage Azure virtual machines, their networks and their disks with one static binary and no Python SDK
readme: README.md
authors:
  - the azure_rm_vm authors
license:
  - MIT
tags:
  - azure
  - cloud
# What an install from git or from a directory omits. The Go source stays, for the build on first use.
build_ignore:
  - .*
  - "*_test.go"
  - "*/testdata"
  - "*/__pycache__"
  - action_plugins
  - dist
  - library
  - playbooks
  - plugins/action/azure_rm_vm*.py
  - scripts
  - tests
