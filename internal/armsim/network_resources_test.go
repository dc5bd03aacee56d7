package armsim

import (
	"fmt"
	"testing"
)

func newIPTags(tagType, value string) []any { return []any{Object{"ipTagType": tagType, "tag": value}} }

func TestNetworkResourcesRejectInvalidWrites(t *testing.T) {
	w := newFixture(t)
	prefix, newAddress := ID("g", typePrefix, "range"), PublicIPID("g", "new")
	newBody := func(pairs ...any) Object { return newObject(append(pairs, "location", "eastus")...) }
	newSources := func(sources ...any) Object {
		return newNSG("sourceAddressPrefix", "", "sourceAddressPrefixes", sources)
	}
	requireValue(w.Put(prefix, newBody(prefixLengthPath, 30)))
	var manyRules []any
	for i := range maxRuleCount + 1 {
		manyRules = append(manyRules, Object{"name": fmt.Sprint("rule", i)})
	}
	for _, testCase := range []struct {
		code, id string
		body     Object
	}{
		{"OverlappingSubnetsNotPermittedInSecurityRule", testNSG, newSources("10.0.0.0/8", "192.0.2.1", "10.1.0.0/16")},
		{"ResourceCannotContainAddressPrefixesFromDifferentAddressFamilies", testNSG, newSources("10.0.0.0/8", "fd00::/8")},
		{"SecurityRuleInvalidAddressPrefix", testNSG, newNSG("sourceAddressPrefix", "192.0.2.68/27")},
		{"SecurityRuleCountLimitReached", testNSG, newBody(rulesPath, manyRules)},
		{"PublicIpIdleTimeoutIsOutOfRange", newAddress, newBody(idleTimeoutPath, 31)},
		{"InvalidIpTag", newAddress, newBody(ipTagsPath, newIPTags("RoutingPreference", "Cheap"))},
		{"PropertyChangeNotAllowed", testIP, newBody(ipTagsPath, newIPTags("RoutingPreference", "Internet"))},
		{"DomainNameLabelRequiredForReverseFqdn", newAddress, newBody(reverseFQDNPath, "www.example.com")},
		{"ReverseFqdnDoesNotBelongToSubscription", newAddress, newBody(labelPath, "shop", reverseFQDNPath, "www.example.com")},
		{"PropertyChangeNotAllowed", prefix, newBody(prefixLengthPath, 29)},
		{"ResourceAvailabilityZonesCannotBeModified", prefix, newBody(prefixLengthPath, 30, "zones", []any{"1"})},
		{"PublicIpPrefixLengthInvalid", ID("g", typePrefix, "new"), newBody(prefixLengthPath, 32)},
	} {
		assertEqual(t, "error code", w.sendRequest("PUT", testCase.id, testCase.body).code, testCase.code)
	}
}

func TestRulePriorityIsUniquePerDirection(t *testing.T) {
	body := requireValue(newFixture(t).Put(testNSG, newNSG("priority", 100, "direction", "Outbound")))
	assertEqual(t, "rule count", len(getObjects(body, rulesPath)), 2)
}

func TestReverseFQDNAcceptsNamesOfTheSubscription(t *testing.T) {
	w := newFixture(t)
	address := getString(requireValue(w.Get(testIP)), publicAddressPath)
	w.Configure(func(s *Settings) { s.DNSRecords = map[string]string{"www.example.com": address} })
	for _, name := range []string{"shop.eastus.cloudapp.azure.com.", "WWW.example.com"} {
		body := requireValue(w.Put(testIP, newObject("location", "eastus", labelPath, "shop", reverseFQDNPath, name)))
		assertEqual(t, "reverse FQDN", getString(body, reverseFQDNPath), name)
	}
}

func TestNICExpandInlinesReferencesUnlessIgnored(t *testing.T) {
	w := newFixture(t)
	for _, isIgnored := range []bool{false, true} {
		w.Configure(func(s *Settings) { s.IgnoreNICExpand = isIgnored })
		nic := w.sendRequest("GET", testNIC+"?$expand=ipConfigurations/publicIPAddress,networkSecurityGroup", nil).body
		address := getObject(findPrimaryConfiguration(nic), "properties.publicIPAddress")
		assertEqual(t, "public IP ID", getString(address, "id"), testIP)
		assertEqual(t, "public IP is inlined", hasValue(address, publicAddressPath), !isIgnored)
		assertEqual(
			t,
			"security group is inlined",
			hasValue(nic, "properties.networkSecurityGroup."+rulesPath),
			!isIgnored,
		)
	}
}
