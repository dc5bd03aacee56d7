package compute

import (
	"slices"

	"azure_rm_vm/args"
	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/cache"
	"azure_rm_vm/internal/option"
	"azure_rm_vm/internal/plan"
	"azure_rm_vm/module/vm/scope"
)

func newPlanFieldOption(name, help string) option.Option {
	return option.Option{Name: name, Required: true, Path: name, Help: help,
		EncodeValue: option.ValidateString(func(text string) error {
			return arm.ValidateName("plan "+name, text)
		})}
}

var marketplacePlan = option.Option{
	Name: "plan", Type: args.Dict, IgnoreUnknown: true, Path: "plan", Mutability: option.CreateOnly,
	CompareValues: matchesPlan,
	Help:          "The purchase plan of a marketplace image that has one.",
	Suboptions: []option.Option{
		newPlanFieldOption("name", "The plan's name."), newPlanFieldOption("product", "Its product."),
		newPlanFieldOption("publisher", "Its publisher."),
		{Name: "promotion_code", Path: "promotionCode", Help: "A promotion code."},
	},
}

var acceptTerms = option.Option{
	Name: "accept_terms", Type: args.Bool, Default: false,
	Help: "Accept the marketplace terms of `plan` for the subscription, before the VM is created.",
}

func matchesPlan(desired, current any) bool {
	return !slices.ContainsFunc([]string{"name", "product", "publisher"}, func(key string) bool {
		return !arm.MatchesString(current, key, arm.GetString(desired, key))
	})
}

func validatePurchasePlan(p *scope.Planner, source BootSource) {
	given, required := map[string]any(p.Values.GetDict("plan")), source.purchasePlan
	switch {
	case arm.Get(required, "name") != nil && (given == nil || !matchesPlan(given, required)):
		p.Builder.AddError("The image or disk needs a purchase plan. Set plan: {name: %s, product: %s, publisher: %s}.",
			arm.GetString(required, "name"), arm.GetString(required, "product"), arm.GetString(required, "publisher"))
	case required == nil && given != nil && source.isPurchasePlanKnown:
		p.Builder.AddError("plan is set, but the image has no purchase plan. Remove it.")
	}
}

func planTerms(p *scope.Planner) {
	purchase, accept := p.Values.GetDict("plan"), p.Values.GetBool("accept_terms")
	if purchase == nil {
		if accept {
			p.Builder.AddError("accept_terms needs plan, which identifies the terms.")
		}
		return
	}
	request := cache.Request{
		Path: "/subscriptions/" + p.ID.Subscription + "/providers/Microsoft.MarketplaceOrdering/offerTypes/virtualmachine/publishers/" +
			purchase.GetString("publisher") + "/offers/" + purchase.GetString("product") + "/plans/" +
			purchase.GetString("name") + "/agreements/current",
	}
	agreement, label := p.Reader.GetBody(request),
		"marketplace terms of "+purchase.GetString("product")+" "+purchase.GetString("name")
	switch response := p.Reader.GetResponse(request); {
	case arm.MatchesString(agreement, "properties.accepted", "true"):
	case !accept && arm.MatchesString(agreement, "properties.accepted", "false"):
		p.Builder.AddError("The subscription has not accepted the %s. Read them, then set accept_terms: true.", label)
	case !accept || response.Status == cache.Unknown:
	case response.Err != nil:
		p.Builder.AddError("accept_terms: %s", response.Err)
	case response.Status == cache.NotFound:
		p.Builder.AddError("accept_terms: there are no %s. Check plan.", label)
	default:
		step := p.Builder.AddStep(plan.Step{Action: plan.Update, Target: request.Path, Shared: true,
			Summary: "accept the " + label})
		step.SetField(arm.ParsePath("properties.accepted"), true)
	}
}
