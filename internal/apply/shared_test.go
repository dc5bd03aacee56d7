package apply

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"azure_rm_vm/internal/plan"
	"azure_rm_vm/tests/assert"
)

func succeed() outcome { return outcome{accepted: true} }

func TestSharedStepKeepsOnlySuccess(t *testing.T) {
	var shared SharedSteps
	fail := func() outcome { return outcome{err: errors.New("denied")} }
	assert.ErrorContains(t, shared.runOnce(t.Context(), plan.StepKey{}, fail).err, "denied")
	assert.RequireNoError(t, shared.runOnce(t.Context(), plan.StepKey{}, succeed).err)
	assert.RequireNoError(t, shared.runOnce(t.Context(), plan.StepKey{}, fail).err)
}

func TestSharedStepUsesEachTargetsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shared SharedSteps
		ownerCtx, cancelOwner := context.WithTimeout(t.Context(), time.Minute)
		defer cancelOwner()
		go shared.runOnce(ownerCtx, plan.StepKey{}, func() outcome {
			<-ownerCtx.Done()
			return outcome{err: ownerCtx.Err()}
		})
		synctest.Wait()
		shortCtx, cancelShort := context.WithTimeout(t.Context(), time.Second)
		defer cancelShort()
		assert.ErrorContains(t, shared.runOnce(shortCtx, plan.StepKey{}, succeed).err, "deadline")
		assert.RequireNoError(t, ownerCtx.Err())
		assert.RequireNoError(t, shared.runOnce(t.Context(), plan.StepKey{}, succeed).err)
	})
}
