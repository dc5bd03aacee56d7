package catalog

func init() {
	register(Entry{
		Module:     "azure_rm_publicipprefix",
		ResourceID: "prefix/range",
		Identity:   "name: range",
		Create:     "{tags: {env: test}, prefix_length: 30, zones: [1, 2], ip_tags: [{ip_tag_type: RoutingPreference, tag: Internet}]}",
		Updates:    []string{"tags: {env: prod}", "{tags: {owner: network}, append_tags: false}"},
		Info:       "name: range",
		InfoPath:   "publicipprefixes.0",
	})
}
