package route_test

import (
	"errors"
	"net/http"
	"net/url"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"azure_rm_vm/internal/azure/route"
)

func getVersion(t *testing.T, path string) string {
	t.Helper()
	link, err := route.BuildURL("https://arm.test", path, nil)
	if err != nil {
		t.Fatal(err)
	}
	return must(url.Parse(link)).Query().Get("api-version")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A recorder records the SDK's requests instead of sending them.
type recorder []*url.URL

func (r *recorder) Do(req *http.Request) (*http.Response, error) {
	*r = append(*r, req.URL)
	return nil, errors.New("not sent")
}

func TestComputeVersionsMatchSDK(t *testing.T) {
	var sent recorder
	options := &arm.ClientOptions{Transport: &sent, Retry: policy.RetryOptions{MaxRetries: -1}}
	compute := must(armcompute.NewClientFactory("s", nil, options))
	ctx := t.Context()
	_, _ = compute.NewVirtualMachinesClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewVirtualMachinesClient().NewListAllPager(nil).NextPage(ctx)
	_, _ = compute.NewVirtualMachineSizesClient().NewListPager("l", nil).NextPage(ctx)
	_, _ = compute.NewVirtualMachineImagesClient().Get(ctx, "l", "p", "o", "k", "v", nil)
	_, _ = compute.NewVirtualMachineScaleSetsClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewAvailabilitySetsClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewProximityPlacementGroupsClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewCapacityReservationGroupsClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewDedicatedHostsClient().Get(ctx, "g", "p", "n", nil)
	_, _ = compute.NewImagesClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewDisksClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewDisksClient().NewListPager(nil).NextPage(ctx)
	_, _ = compute.NewDiskAccessesClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewDiskEncryptionSetsClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewSnapshotsClient().Get(ctx, "g", "n", nil)
	_, _ = compute.NewGalleryImageVersionsClient().Get(ctx, "g", "p", "i", "v", nil)
	_, _ = compute.NewCommunityGalleryImagesClient().Get(ctx, "l", "p", "i", nil)
	_, _ = compute.NewSharedGalleryImagesClient().Get(ctx, "l", "p", "i", nil)
	_, _ = compute.NewResourceSKUsClient().NewListPager(nil).NextPage(ctx)
	if len(sent) != 19 {
		t.Fatalf("the SDK sent %d requests, expected 19", len(sent))
	}
	for _, u := range sent {
		if actual, expected := getVersion(t, u.Path), u.Query().Get("api-version"); actual != expected {
			t.Errorf("%s: got %s, the SDK sends %s", u.Path, actual, expected)
		}
	}
}

func TestVersionIsSelectedByPath(t *testing.T) {
	const group = "/subscriptions/s/resourceGroups/providers"
	for path, expected := range map[string]string{
		"/subscriptions":   "2022-12-01",
		"/subscriptions/s": "2022-12-01",
		group:              "2025-04-01",
		"/subscriptions/s/providers/Microsoft.Compute":                                    "2025-04-01",
		"/subscriptions/s/providers/Microsoft.Compute/register":                           "2025-04-01",
		group + "/providers/Microsoft.Compute/disks/d/providers/Microsoft.Resources/tags": "2025-04-01",
		group + "/PROVIDERS/MICROSOFT.COMPUTE/DISKS/providers":                            "2026-03-02",
		group + "/providers/Microsoft.Compute/virtualMachines/disks/vmSizes":              "2026-04-01",
		"/subscriptions/s/providers/Microsoft.MarketplaceOrdering/offerTypes/vm":          "2021-01-01",
	} {
		if actual := getVersion(t, path); actual != expected {
			t.Errorf("%s: got %s, expected %s", path, actual, expected)
		}
	}
	if link, err := route.BuildURL("", group+"/providers/Microsoft.Sql/servers/s", nil); err == nil {
		t.Errorf("an unknown provider got %s", link)
	}
}
