package extension

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/crypto/argon2"

	"azure_rm_vm/internal/arm"
)

// An updateTag is the content of forceUpdateTag, stored as ansible1.SALT.DIGEST.COUNT. Later releases must read it.
type updateTag struct {
	// salt and digest describe the protected settings. They are empty if the module has sent none.
	salt, digest string
	// runCount makes the tag differ when an unchanged configuration must run again.
	runCount int
}

const updateTagFormat = "ansible1"

// parseUpdateTag returns the tag of the extension doc, or the zero value if another tool wrote it.
func parseUpdateTag(doc arm.Doc) updateTag {
	fields := strings.Split(arm.GetString(doc, updateTagPath), ".")
	runCount, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil || len(fields) != 4 || fields[0] != updateTagFormat {
		return updateTag{}
	}
	return updateTag{fields[1], fields[2], runCount}
}

func (t updateTag) String() string {
	return fmt.Sprintf("%s.%s.%s.%d", updateTagFormat, t.salt, t.digest, t.runCount)
}

// withDigest returns t with the digest of protectedSettings. A new salt is derived from the resource group of id,
// so that planning is repeatable and a fleet with equal settings needs one hash. A stored salt survives a move.
func (t updateTag) withDigest(id arm.ID, protectedSettings arm.Doc) (updateTag, error) {
	encoded, err := json.Marshal(protectedSettings)
	if err != nil {
		return t, err
	}
	if t.salt == "" {
		groupHash := sha256.Sum256([]byte(id.GetGroupID().Key()))
		t.salt = base64.RawURLEncoding.EncodeToString(groupHash[:9])
	}
	t.digest = computeDigest(t.salt, string(encoded))
	return t, nil
}

// The Argon2id parameters of format 1. Any reader of the VM sees the digest, so each guess must be expensive,
// while one hash must take much less time than a round trip.
const (
	digestPasses    = 1
	digestMemoryKiB = 8 << 10
	digestBytes     = 15
)

// digests holds a func() string for each salt and secret, because a planner runs several times for each VM.
var digests sync.Map

func computeDigest(salt, secret string) string {
	compute, _ := digests.LoadOrStore([2]string{salt, secret}, sync.OnceValue(func() string {
		key := argon2.IDKey([]byte(secret), []byte(salt), digestPasses, digestMemoryKiB, 1, digestBytes)
		return base64.RawURLEncoding.EncodeToString(key)
	}))
	return compute.(func() string)()
}
