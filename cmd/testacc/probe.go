package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"azure_rm_vm/internal/arm"
	"azure_rm_vm/internal/azure"
)

// A probe asks Azure one question that its documentation does not answer.
type probe struct {
	question string
	run      func(*prober, context.Context) (finding, error)
}

// A finding is the answer to a probe's question.
type finding struct {
	answer string
	// isUnexpected is true if the modules rely on another answer.
	isUnexpected bool
}

// probes run in this order: the probes of the VM share it, and the last one deletes it.
var probes = []probe{
	{"Which API versions does this cloud serve?", (*prober).probeAPIVersions},
	{"What does a read of an unregistered provider return?", (*prober).probeUnregisteredRead},
	{"Does If-None-Match protect an existing network resource?", (*prober).probeNetworkPrecondition},
	{"Does If-None-Match protect an existing disk?", (*prober).probeDiskPrecondition},
	{"Does a resource group's list include a resource that was just created?", (*prober).probeListConsistency},
	{"What does an item of a statusOnly list contain?", (*prober).probeStatusOnlyList},
	{"Does null remove automaticByPlatformSettings?", (*prober).probePatchSettingRemoval},
	{"Can one PATCH add and remove identities?", (*prober).probeIdentityReplacement},
	{"Are dataDisks accepted as read, with a Premium SSD v2 disk?", (*prober).probeDataDiskWriteBack},
	{"Does a PATCH with fewer dataDisks detach a disk?", (*prober).probeDataDiskDetach},
	{"Does attaching a NIC change its ETag?", (*prober).probeNICETag},
	{"Is a NIC with deleteOption Delete retained when it is detached?", (*prober).probeDetachedNIC},
	{"Is an OS disk with deleteOption Delete retained when it is swapped out?", (*prober).probeSwappedOSDisk},
	{"Does a lock on a NIC stop its deletion with the VM?", (*prober).probeLockedCascade},
}

// A prober sends the requests of the probes. All its resources are in the resource group groupID.
type prober struct {
	options
	client  *azure.Client
	groupID string
	// ensureSubnet and ensureVM create their resource on the first call, and return its ID.
	ensureSubnet, ensureVM func() (string, error)
}

// runProbes prints the answer to each probe. It returns an error if a probe has no answer or an unexpected one.
func runProbes(ctx context.Context, client *azure.Client, o options, groupID string) error {
	p := &prober{options: o, client: client, groupID: groupID}
	p.ensureSubnet = sync.OnceValues(func() (string, error) { return p.createSubnet(ctx) })
	p.ensureVM = sync.OnceValues(func() (string, error) { return p.createVM(ctx) })
	fmt.Println("Probes of undocumented Azure behavior:")
	failureCount := 0
	for _, probe := range probes {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		fmt.Println("-", probe.question)
		probeCtx, cancel := context.WithTimeout(ctx, operationTimeout)
		result, err := probe.run(p, probeCtx)
		cancel()
		switch {
		case err != nil:
			failureCount++
			fmt.Println("  NO ANSWER:", err)
		case result.isUnexpected:
			failureCount++
			fmt.Println("  UNEXPECTED:", result.answer)
		default:
			fmt.Println("  Answer:", result.answer)
		}
	}
	if failureCount > 0 {
		return fmt.Errorf("%d of %d probes have no answer or an unexpected one", failureCount, len(probes))
	}
	return nil
}

// formatID returns the ID of the resource name, of resourceType, in the prober's resource group.
func (p *prober) formatID(resourceType, name string) string {
	return p.groupID + "/providers/" + resourceType + "/" + name
}

func (p *prober) getResource(ctx context.Context, path string) (arm.Doc, error) {
	body, err := p.client.Get(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	return arm.Parse(body)
}

// createResource creates the resource id in the prober's location. It fails with status 412 if the resource exists.
func (p *prober) createResource(ctx context.Context, id string, body arm.Doc) error {
	body["location"] = p.location
	_, err := p.client.Write(ctx, azure.Request{Method: http.MethodPut, Path: id, Body: body, IfNoneMatch: true})
	return err
}

// checkRetained returns a finding on whether the resource id still exists. The modules rely on its existence.
func (p *prober) checkRetained(ctx context.Context, id string) (finding, error) {
	_, err := p.getResource(ctx, id)
	if azure.GetStatus(err) == http.StatusNotFound {
		return finding{"No, Azure deleted it.", true}, nil
	}
	return finding{answer: "Yes."}, err
}

// describeRejection returns a finding that quotes err if Azure rejected the request's content. Any other err, such
// as a timeout or a missing permission, answers nothing and is returned.
func describeRejection(err error, isUnexpected bool) (finding, error) {
	apiError, isAPIError := errors.AsType[*azure.Error](err)
	if !isAPIError || apiError.Status != http.StatusBadRequest && apiError.Status != http.StatusConflict {
		return finding{}, err
	}
	return finding{fmt.Sprintf("No, Azure rejects it with %s: %s", apiError.Code, apiError.Message), isUnexpected}, nil
}

func formatYesNo(isTrue bool) string {
	if isTrue {
		return "Yes."
	}
	return "No."
}
