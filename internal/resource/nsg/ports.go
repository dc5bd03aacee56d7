package nsg

import (
	"slices"
	"strings"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/internal/resource"
)

// The prefixes of the rules that open_ports creates in the VM module and in the NIC module. They are stored data.
const (
	VMRulePrefix  = "azure_rm_vm_tcp_"
	NICRulePrefix = "azure_rm_nic_tcp_"
)

// firstPortPriority leaves the lower numbers, which take precedence, to users' own rules.
const firstPortPriority = 1000

// pythonDefaultRules are the priorities of the rules that the Python modules create without open_ports.
var pythonDefaultRules = map[string]float64{"SSH": 100, "RDP01": 100, "WinRM01": 101}

// GetLoginPort returns the port of RDP or of SSH.
func GetLoginPort(isWindows bool) int {
	if isWindows {
		return 3389
	}
	return 22
}

// A PortSpec is what the options open_ports and allowed_sources ask of a security group.
type PortSpec struct {
	// RulePrefix starts the names of the module's rules.
	RulePrefix string
	// IncludesPythonRules is true if the rules that a Python module named also count as the module's.
	IncludesPythonRules bool
	// Ports and Sources are nil if the task does not restrict them.
	Ports, Sources []string
}

// ParsePortSpec returns the PortSpec for the options of the task.
func ParsePortSpec(task resource.Task, rulePrefix string) PortSpec {
	spec := PortSpec{RulePrefix: rulePrefix}
	if task.Values.Has("open_ports") {
		spec.Ports = SplitValues(task.Values["open_ports"])
	}
	if task.Values.Has("allowed_sources") {
		spec.Sources = SplitValues(task.Values["allowed_sources"])
	}
	return spec
}

// IsRestriction reports whether the task has either option.
func (s PortSpec) IsRestriction() bool { return s.Ports != nil || s.Sources != nil }

// FormatOptionNames returns the options that the task has, for a message.
func (s PortSpec) FormatOptionNames() string {
	switch {
	case s.Sources == nil:
		return "open_ports"
	case s.Ports == nil:
		return "allowed_sources"
	}
	return "open_ports and allowed_sources"
}

// HasModuleRules reports whether group has a rule that the module named.
func (s PortSpec) HasModuleRules(group arm.Doc) bool {
	return slices.ContainsFunc(arm.GetArray(group, RulesPath), s.hasModuleName)
}

func (s PortSpec) hasModuleName(rule any) bool {
	name := arm.GetString(rule, "name")
	return strings.HasPrefix(name, s.RulePrefix) ||
		s.IncludesPythonRules && (isPythonDefault(rule) || name == "Rule_"+arm.GetString(rule, Priority.Path))
}

func isPythonDefault(rule any) bool {
	priority, isKnown := pythonDefaultRules[arm.GetString(rule, "name")]
	return isKnown && priority == arm.GetNumber(rule, Priority.Path)
}

// allowsInboundTCP reports whether rule admits inbound TCP. A field that the response omits counts as admitting it.
func allowsInboundTCP(rule any) bool {
	return !arm.MatchesString(rule, Access.Path, "Deny") && !arm.MatchesString(rule, Direction.Path, "Outbound") &&
		arm.ContainsFold([]string{"Tcp", Any, ""}, arm.GetString(rule, Protocol.Path))
}

func formatRulePorts(rule any) string {
	return normalizePort(strings.Join(DestinationPorts.ListValues(rule), ","))
}

// A portPlanner is the state of PlanPorts.
type portPlanner struct {
	*resource.Planner
	PortSpec
	group arm.ID
	// moduleRules are the module's rules that open a port, and otherRules are the rest.
	moduleRules, otherRules []any
	// namesInUse holds the names of all rules, in lower case.
	namesInUse      map[string]bool
	prioritiesInUse map[int]bool
	nextPriority    int
}

// PlanPorts makes the module's rules in group open exactly the ports of spec to its sources. Other rules are unchanged.
func PlanPorts(base *resource.Planner, group arm.ID, spec PortSpec) {
	if !base.RequireArrayField(group, RulesPath) {
		return
	}
	p := &portPlanner{
		Planner: base, PortSpec: spec, group: group,
		namesInUse: map[string]bool{}, prioritiesInUse: map[int]bool{}, nextPriority: firstPortPriority,
	}
	current := p.Reader.GetResource(group)
	if arm.HasFailed(current) {
		p.Builder.EnsureWriteStep(group)
	}
	p.classifyRules(arm.GetArray(current, RulesPath))
	if spec.Ports != nil && len(spec.Ports) == 0 && slices.ContainsFunc(p.moduleRules, isPythonDefault) {
		p.Builder.AddError(
			"open_ports: [] closes every port, but to the Python module, which created the rules of %s, it means "+
				"its default ports. List the ports to keep, or remove the rules with azure_rm_securitygroup.",
			group.FormatLabel(),
		)
	}
	ruleCount := len(spec.Ports)
	if spec.Ports == nil {
		ruleCount = len(p.moduleRules)
	}
	if ruleCount*len(spec.Sources) > MaxAddresses {
		p.Builder.AddError(
			"allowed_sources: %d sources in each of %d rules exceed Azure's limit of %d for a security group. "+
				"Use wider ranges, or combine ports into ranges.",
			len(spec.Sources),
			ruleCount,
			MaxAddresses,
		)
		return
	}
	openPorts := p.planExistingRules()
	for _, port := range spec.Ports {
		if !openPorts[port] {
			p.addRule(port)
			openPorts[port] = true
		}
	}
	p.rejectBypassingRules(openPorts)
	Kind.ValidateWrite(base, group)
}

func (p *portPlanner) classifyRules(rules []any) {
	for _, rule := range rules {
		p.namesInUse[strings.ToLower(arm.GetString(rule, "name"))] = true
		p.prioritiesInUse[int(arm.GetNumber(rule, Priority.Path))] = true
		// A rule that someone changed to Deny is theirs: its removal could open the port.
		if p.hasModuleName(rule) && allowsInboundTCP(rule) {
			p.moduleRules = append(p.moduleRules, rule)
		} else {
			p.otherRules = append(p.otherRules, rule)
		}
	}
}

// planExistingRules removes or restricts the module's rules, and returns the ports that they still open.
func (p *portPlanner) planExistingRules() map[string]bool {
	desiredPorts, openPorts := toKeySet(p.Ports), map[string]bool{}
	for _, rule := range p.moduleRules {
		port, sources := formatRulePorts(rule), Sources.ListValues(rule)
		switch {
		case port == "":
			p.Builder.AddError("Azure's response has no port for rule %s of %s. Run the task again.",
				arm.GetString(rule, "name"), p.group.FormatLabel())
		case p.Ports != nil && !desiredPorts[port]:
			change := newPortChange(port, sources, nil)
			change.Path = newRulePath(arm.GetString(rule, "name"))
			p.Builder.AddChange(p.group, change)
			continue
		case p.Sources == nil || Sources.Matches(rule, p.Sources):
			change := newPortChange(port, sources, sources)
			p.Builder.AddDiff(change.Option, change.Before, change.After)
		default:
			Sources.PlanChange(p.Planner, p.group, rule, p.Sources, newPortChange(port, sources, p.Sources))
		}
		openPorts[port] = true
	}
	return openPorts
}

// newPortChange describes a change of the sources that may reach port. Nil sources mean that it is closed.
func newPortChange(port string, before, after []string) plan.Change {
	change := plan.Change{Option: "open_ports[" + port + "]", Description: "close port " + port}
	if before != nil {
		change.Before = "from " + strings.Join(before, ", ")
	}
	if after != nil {
		change.After = "from " + strings.Join(after, ", ")
		change.Description = "open port " + port + " to " + strings.Join(after, " and ")
	}
	return change
}

func (p *portPlanner) addRule(port string) {
	name := p.RulePrefix + strings.ReplaceAll(port, Any, "any")
	isBlocking := func(rule any) bool { return p.hasModuleName(rule) && formatRulePorts(rule) == port }
	if index := slices.IndexFunc(p.otherRules, isBlocking); index >= 0 {
		name = arm.GetString(p.otherRules[index], "name")
	}
	if p.namesInUse[strings.ToLower(name)] {
		p.Builder.AddError(
			"open_ports: rule %s of %s was changed and no longer opens port %s, and it is never overwritten. "+
				"Delete or rename the rule, or remove the port from open_ports.",
			name,
			p.group.FormatLabel(),
			port,
		)
		return
	}
	for p.prioritiesInUse[p.nextPriority] {
		p.nextPriority++
	}
	if p.nextPriority > maxPriority {
		p.Builder.AddError("open_ports: %s has no free priority. Combine ports into ranges.", p.group.FormatLabel())
	}
	p.prioritiesInUse[p.nextPriority] = true
	sources := p.Sources
	if sources == nil {
		sources = p.inheritSources()
	}
	change := newPortChange(port, nil, sources)
	change.Path = newRulePath(name)
	change.Value = arm.ApplyEdits(arm.Doc{"name": name, "properties": arm.Doc{
		"priority": p.nextPriority, "direction": "Inbound", "access": "Allow", "protocol": "Tcp",
		"sourcePortRange": Any, "destinationAddressPrefix": Any, "destinationPortRange": port,
	}}, []arm.Edit{Sources.NewEdit(sources)})
	p.Builder.AddChange(p.group, change)
}

// inheritSources returns the sources of a new rule, so that it is as restricted as the module's other rules.
func (p *portPlanner) inheritSources() []string {
	for _, rule := range p.moduleRules {
		switch sources := Sources.ListValues(rule); {
		case len(sources) == 0:
			p.Builder.AddError(
				"open_ports: Azure's response has no source for the rule for port %s, so a new rule cannot "+
					"inherit it. Set allowed_sources, or run the task again.",
				formatRulePorts(rule),
			)
		case !slices.Contains(sources, Any):
			return sources
		}
	}
	return []string{Any}
}
