package armsim

func buildIdentityIDs(id string) Object {
	return Object{"principalId": deriveGUID("principal" + id), "clientId": deriveGUID("client" + id)}
}

func prepareUserIdentity(w *write) error {
	w.body["properties"] = mergePatch(buildIdentityIDs(w.id.String()), Object{"tenantId": Tenant})
	return nil
}
