package armsim

import "regexp"

func newStorageAccountKind() *kind {
	return &kind{name: typeStorageAccount, prepare: prepareStorageAccount, listClaims: func(body Object) []string {
		if body == nil {
			return nil
		}
		return []string{formatStorageClaim(getString(body, "name"))}
	}}
}

var storageAccountNamePattern = regexp.MustCompile(`^[a-z0-9]{3,24}$`)

func formatStorageClaim(account string) string { return "storage " + toKey(account) }

func prepareStorageAccount(w *write) error {
	name := w.id.getName()
	if !storageAccountNamePattern.MatchString(name) {
		return newBadRequest("AccountNameInvalid", "%s is not a valid storage account name. Storage account name "+
			"must be between 3 and 24 characters in length and use numbers and lower-case letters only.", name)
	}
	if w.isClaimedByOther(formatStorageClaim(name)) {
		return newConflict("StorageAccountAlreadyTaken", "The storage account named %s is already taken.", name)
	}
	setDefaults(w.body, Object{"kind": "StorageV2", "sku.name": "Standard_LRS",
		"properties.primaryEndpoints.blob": "https://" + name + ".blob.core.windows.net/"})
	return nil
}
