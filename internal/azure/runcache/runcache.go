// Package runcache shares values that are slow to fetch, such as a token, between the tasks of one Ansible run. A
// killed Ansible leaves its directory behind, so entries are encrypted with a key that exists only in the run's
// memory.
package runcache

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

const (
	keySize  = 32
	nameSize = 16
)

// A Cache is a directory of entries. The zero value stores nothing.
type Cache struct {
	// Dir is the run's private directory.
	Dir string
	// Key is the run's secret.
	Key string
}

// An Entry stores one value. It is only an optimization: a read error is a miss, and a write error is ignored.
type Entry struct {
	path   string
	cipher cipher.AEAD
}

// GetEntry returns the entry for inputs, from which both its file name and its encryption key derive.
func (c Cache) GetEntry(inputs ...any) Entry {
	if c.Dir == "" || c.Key == "" {
		return Entry{}
	}
	entry, _ := c.derive(inputs)
	return entry
}

func (c Cache) derive(inputs []any) (Entry, error) {
	info, err := json.Marshal(inputs)
	if err != nil {
		return Entry{}, err
	}
	derived, err := hkdf.Key(sha256.New, []byte(c.Key), nil, string(info), keySize+nameSize)
	if err != nil {
		return Entry{}, err
	}
	block, err := aes.NewCipher(derived[:keySize])
	if err != nil {
		return Entry{}, err
	}
	gcm, err := cipher.NewGCMWithRandomNonce(block)
	name := "azure_rm_vm-" + hex.EncodeToString(derived[keySize:])
	return Entry{path: filepath.Join(c.Dir, name), cipher: gcm}, err
}

// Load decodes the stored value into value and reports whether there was one.
func (e Entry) Load(value any) bool {
	if e.cipher == nil {
		return false
	}
	sealed, err := os.ReadFile(e.path)
	if err != nil {
		return false
	}
	plain, err := e.cipher.Open(nil, nil, sealed, nil)
	return err == nil && json.Unmarshal(plain, value) == nil
}

// Store saves value atomically.
func (e Entry) Store(value any) {
	plain, err := json.Marshal(value)
	if e.cipher == nil || err != nil {
		return
	}
	file, err := os.CreateTemp(filepath.Dir(e.path), "azure_rm_vm-new-")
	if err != nil {
		return
	}
	_, err = file.Write(e.cipher.Seal(nil, nil, plain, nil))
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), e.path) != nil {
		_ = os.Remove(file.Name())
	}
}

// GetOrFetch returns the value of entry. On a miss it calls fetch and stores the result.
func GetOrFetch[T any](entry Entry, fetch func() (T, error)) (T, error) {
	var value T
	if entry.Load(&value) {
		return value, nil
	}
	value, err := fetch()
	if err == nil {
		entry.Store(value)
	}
	return value, err
}
