package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v12"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure/route"
	"azure_rm_vm/internal/azure/transport"
)

// Invoke runs action on the VM with the ID vmID and returns when the operation has ended. The actions are
// "start", "power off", "force off" (no guest shutdown), "deallocate", "restart", "generalize" and "reapply".
func (c *Client) Invoke(ctx context.Context, vmID, action string) (Outcome, error) {
	id, err := parseID(vmID)
	if err != nil {
		return Outcome{}, err
	}
	if !id.Is(arm.VirtualMachine) {
		return Outcome{}, fmt.Errorf("cannot %s %s, which is not a virtual machine", action, vmID)
	}
	vms, err := armcompute.NewVirtualMachinesClient(id.Subscription, nil, c.options)
	if err != nil {
		return Outcome{}, err
	}
	m := mutation{method: http.MethodPost, path: vmID}
	switch action {
	case "start":
		m.progressVerb, m.send = "starting", newSDKSender(vms.BeginStart, id, nil)
	case "power off":
		m.progressVerb, m.send = "stopping", newSDKSender(vms.BeginPowerOff, id, nil)
	case "force off":
		options := &armcompute.VirtualMachinesClientBeginPowerOffOptions{SkipShutdown: new(true)}
		m.progressVerb, m.send = "stopping", newSDKSender(vms.BeginPowerOff, id, options)
	case "deallocate":
		m.progressVerb, m.send = "deallocating", newSDKSender(vms.BeginDeallocate, id, nil)
	case "generalize":
		m.progressVerb, m.send = "generalizing", newSDKSender(vms.Generalize, id, nil)
	case "reapply":
		m.progressVerb, m.send = "reapplying the settings of", newSDKSender(vms.BeginReapply, id, nil)
	case "restart":
		m.progressVerb, m.send = "restarting", newSDKSender(vms.BeginRestart, id, nil)
		m.checkApplied, err = c.watchForRestart(ctx, vmID)
	default:
		err = fmt.Errorf("%q is not a virtual machine action", action)
	}
	if err != nil {
		return Outcome{}, err
	}
	return c.sendAndPoll(ctx, m)
}

// watchForRestart returns a function that reports whether a restart of vmID has started since this call. Restart
// accepts no If-Match, but like every operation it changes the ETag.
func (c *Client) watchForRestart(ctx context.Context, vmID string) (func() (bool, error), error) {
	readState := func() (etag string, busy bool, err error) {
		body, err := c.Get(ctx, vmID, nil)
		vm := response{body: body}.parseBody()
		return arm.GetString(vm, "etag"), isInProgress(getProvisioningState(vm)), err
	}
	etagBefore, busyBefore, err := readState()
	return func() (bool, error) {
		etag, busy, err := readState()
		// The result is inconclusive during another operation, and a second restart is better than none.
		return err == nil && !busyBefore && (busy || etag != etagBefore), err
	}, err
}

// Delete deletes the resource or resource group with the given id and returns when the operation has ended.
// Its type must be in Settings.DeletableTypes. A missing resource is not an error, and is not Accepted.
// An in-use error for a consumer that has released the resource is retried for releaseTimeout.
func (c *Client) Delete(ctx context.Context, id string) (Outcome, error) {
	send, err := c.newDeleteSender(id)
	if err != nil {
		return Outcome{}, err
	}
	m := mutation{method: http.MethodDelete, path: id, progressVerb: "deleting", send: send}
	deadline := time.Now().Add(releaseTimeout)
	for attempt, isAccepted := 0, false; ; attempt++ {
		outcome, err := c.sendAndPoll(ctx, m)
		isAccepted = isAccepted || outcome.Accepted
		apiError, ok := errors.AsType[*Error](err)
		if !ok || time.Now().After(deadline) || !c.isReleaseLag(ctx, id, apiError) {
			if isAccepted {
				c.history.recordTime(lastDeleteKey)
			}
			return Outcome{Accepted: isAccepted}, err
		}
		if cause := transport.Sleep(ctx, transport.GetBackoff(attempt)); cause != nil {
			return Outcome{Accepted: isAccepted}, fmt.Errorf("%w while waiting to retry after: %w", cause, err)
		}
	}
}

// newDeleteSender returns the sender that deletes the resource at path.
func (c *Client) newDeleteSender(path string) (sender, error) {
	requestURL, err := route.BuildURL(c.session.Cloud.Endpoint, path, nil)
	if err != nil {
		return nil, err
	}
	if !arm.ContainsFold(c.deletableTypes, route.GetResourceType(path)) {
		return nil, fmt.Errorf("cannot delete %s: the module never deletes a resource of that type", path)
	}
	switch id := arm.ParseIDOrZero(path); {
	case id.Is(arm.VirtualMachine):
		client, err := armcompute.NewVirtualMachinesClient(id.Subscription, nil, c.options)
		return newSDKSender(client.BeginDelete, id, nil), err
	case id.Is(arm.Disk):
		client, err := armcompute.NewDisksClient(id.Subscription, nil, c.options)
		return newSDKSender(client.BeginDelete, id, nil), err
	case id.Is(arm.NIC):
		client, err := armnetwork.NewInterfacesClient(id.Subscription, nil, c.options)
		return newSDKSender(client.BeginDelete, id, nil), err
	case id.Is(arm.PublicIP):
		client, err := armnetwork.NewPublicIPAddressesClient(id.Subscription, nil, c.options)
		return newSDKSender(client.BeginDelete, id, nil), err
	case id.Is(arm.SecurityGroup):
		client, err := armnetwork.NewSecurityGroupsClient(id.Subscription, nil, c.options)
		return newSDKSender(client.BeginDelete, id, nil), err
	}
	return c.newSender(http.MethodDelete, requestURL), nil
}

// newSDKSender returns a sender that calls the SDK client's method for id with options.
func newSDKSender[Options, Result any](
	method func(context.Context, string, string, *Options) (Result, error), id arm.ID, options *Options,
) sender {
	return func(ctx context.Context) error {
		_, err := method(ctx, id.Group, id.Name, options)
		return err
	}
}

// parseID parses id and validates it as a request path, which the SDK's clients do not.
func parseID(id string) (arm.ID, error) {
	if _, err := route.BuildURL("", id, nil); err != nil {
		return arm.ID{}, err
	}
	return arm.ParseID(id)
}
