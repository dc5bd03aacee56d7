package catalog

import "azure_rm_vm/tests/harness"

func init() {
	register(Entry{
		Module:     "azure_rm_publicipaddress",
		ResourceID: "ip/front",
		Seed:       func(e *harness.Environment) { e.PutResource("prefix/range", `zones: ["1"]`) },
		Identity:   "name: front",
		Create:     "{tags: {env: test}, domain_name: shop, zones: [1], public_ip_prefix: {id: <prefix/range>}}",
		Updates:    []string{"tags: {env: prod}", "domain_name: store", "idle_timeout: 10"},
		Info:       "name: front",
		InfoPath:   "publicipaddresses.0",
	})
}
