package compute

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/module/vm/scope"
)

const diagnosticsPath = "properties.diagnosticsProfile.bootDiagnostics"

var diagnosticsAccount = option.Option{
	Name:          "storage_account",
	Path:          diagnosticsPath + ".storageUri",
	CustomPlanner: true,
	ReferenceType: arm.StorageAccount,
	FormatValue:   getStorageAccountName,
	CompareValues: func(desired, current any) bool {
		return arm.MatchesFold(getStorageAccountName(desired), getStorageAccountName(current))
	},
	Help: "An existing storage account to store them in. Unless given, `storage_account_name` is used, or else " +
		"managed storage.",
}

var bootDiagnostics = option.Option{
	Name: "boot_diagnostics", Type: args.Dict, Help: "The serial log and screenshot of the VM's boot.",
	Suboptions: []option.Option{
		{Name: "enabled", Type: args.Bool, Path: diagnosticsPath + ".enabled", ServerDefault: false,
			Help: "Whether they are stored."},
		{Name: "type", Choices: []string{"managed"},
			Help: "`managed` stores them in Azure's own storage, even if an account was used before."},
		diagnosticsAccount,
		{Name: "resource_group", EncodeValue: option.ValidateString(arm.ValidateGroupName),
			Help: "The account's resource group, if not the VM's."},
	},
	EncodeValue: func(value any, optionScope option.Scope) (any, error) {
		if given := optionScope.Task.GetDict("boot_diagnostics"); given.Has("type") &&
			(given.Has("storage_account") || given.Has("resource_group")) {
			return nil, errors.New(
				"type: managed uses no storage account, so remove type, or storage_account and resource_group",
			)
		}
		return value, nil
	},
}

// getStorageAccountName returns the name of the storage account of a blob endpoint, or "managed" if there is none.
func getStorageAccountName(endpoint any) any {
	address, err := url.Parse(arm.FormatScalar(endpoint))
	if err != nil || address.Host == "" {
		return "managed"
	}
	account, _, _ := strings.Cut(address.Host, ".")
	return account
}

func planDiagnosticsStorage(p *scope.Planner) {
	given := p.Values.GetDict("boot_diagnostics")
	name := cmp.Or(given.GetString("storage_account"), p.Values.GetString("storage_account_name"))
	if given == nil || name == "" && !given.Has("type") {
		return
	}
	setting := diagnosticsAccount.NewSetting("boot_diagnostics.", nil, nil, p.GetScope(p.ID))
	if !arm.MatchesString(p.GetPlannedResource(p.ID), diagnosticsPath+".enabled", "true") {
		if !given.Has("enabled") {
			p.Builder.AddWarning("boot_diagnostics has no effect without enabled: true.")
		}
		return
	}
	if !p.IsCreating() {
		// Compute keeps an omitted endpoint, so "" selects managed storage.
		setting.Desired = ""
	}
	if !given.Has("type") {
		account, _ := p.ID.WithGroup(given.GetString("resource_group")).Resolve(arm.StorageAccount, name)
		// The account is read only if it is new to the VM, which avoids a round trip on a rerun.
		setting.Desired = setting.GetCurrentValue(p.VM)
		if !arm.MatchesFold(account.Name, getStorageAccountName(setting.Desired)) {
			setting.Desired = getBlobEndpoint(p, setting.Name, account)
		}
	}
	p.ReconcileSettings(p.ID, setting)
}

// getBlobEndpoint returns the blob endpoint of the storage account id, and reports one that Azure rejects for the
// option name.
func getBlobEndpoint(p *scope.Planner, name string, id arm.ID) string {
	p.ValidateReference(name, id)
	account := p.Reader.RequireResource(id)
	endpoint, sku := arm.GetString(account, "properties.primaryEndpoints.blob"), arm.GetString(account, "sku.name")
	switch {
	case endpoint == "" && !p.Reader.IsMissing(id):
		p.Builder.AddError("%s: %s has no blob endpoint. Name a general-purpose account.", name, id.FormatLabel())
	case strings.HasPrefix(sku, "Premium"):
		p.Builder.AddError("%s: %s is of type %s, which boot diagnostics does not support. Name a Standard account.",
			name, id.FormatLabel(), sku)
	}
	return endpoint
}
