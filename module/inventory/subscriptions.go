package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"uuid"

	"azure_rm_vm/internal/cache"
)

type subscription struct{ SubscriptionID, DisplayName, State string }

var subscriptionsQuery = cache.Query[[]subscription]{
	Name: "subscriptions", Path: "/subscriptions",
	AddItem: func(all *[]subscription, body json.RawMessage) {
		var item subscription
		_ = json.Unmarshal(body, &item) // a field of another type counts as missing
		if item.SubscriptionID != "" && !strings.EqualFold(item.State, "Deleted") {
			*all = append(*all, item)
		}
	},
}

// resolveSubscriptions returns the IDs for selectors, each an ID, a name or the wildcard. An ID needs no request.
func resolveSubscriptions(reader *cache.Reader, selectors []string) ([]string, error) {
	var ids []string
	for _, selector := range selectors {
		selector = strings.TrimSpace(selector)
		if id, err := uuid.Parse(selector); err == nil {
			ids = append(ids, id.String())
			continue
		}
		available, response := reader.RunQuery(subscriptionsQuery)
		if response.Status != cache.Found {
			return nil, errors.Join(errors.New("subscriptions: cannot list the subscriptions"), response.Err)
		}
		matches, err := matchSubscriptions(available, selector)
		if err != nil {
			return nil, err
		}
		ids = append(ids, matches...)
	}
	return removeDuplicates(ids), nil
}

// matchSubscriptions returns the IDs in available that selector, a name or the wildcard, selects.
func matchSubscriptions(available []subscription, selector string) (ids []string, err error) {
	var names []string
	for _, candidate := range available {
		names = append(names, candidate.DisplayName)
		if selector == wildcard || strings.EqualFold(selector, strings.TrimSpace(candidate.DisplayName)) {
			ids = append(ids, candidate.SubscriptionID)
		}
	}
	switch {
	case len(available) == 0:
		return nil, errors.New("subscriptions: the credentials have no role in any subscription. Assign one, " +
			"such as Reader")
	case len(ids) == 0:
		return nil, fmt.Errorf("subscriptions: no subscription is named %q. Use an ID or one of %q", selector, names)
	case len(ids) > 1 && selector != wildcard:
		return nil, fmt.Errorf("subscriptions: %s are all named %q. Use the ID", strings.Join(ids, ", "), selector)
	}
	return ids, nil
}
