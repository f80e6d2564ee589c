// Package memo remembers the results of slow pure functions by the content of
// their arguments.
package memo

import (
	"crypto/sha256"
	"encoding/binary"

	lru "github.com/hashicorp/golang-lru/v2"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Key is a digest of a function's arguments.
type Key [sha256.Size]byte

// KeyOf digests the parts. Moving a byte from one part to the next changes the key.
func KeyOf(parts ...[]byte) Key {
	digest := sha256.New()
	var length [8]byte
	for _, part := range parts {
		binary.BigEndian.PutUint64(length[:], uint64(len(part)))
		digest.Write(length[:])
		digest.Write(part)
	}
	return Key(digest.Sum(nil))
}

// Cache is bounded and safe for concurrent use. Its values are shared, so
// callers must not change them.
type Cache[V any] struct{ results *lru.Cache[Key, V] }

// New returns a cache that keeps the size most recently used results.
func New[V any](size int) Cache[V] {
	results, err := lru.New[Key, V](size)
	utilruntime.Must(err)
	return Cache[V]{results}
}

// Get returns the result for key, computing it if need be. Failures are not kept.
func (c Cache[V]) Get(key Key, compute func() (V, error)) (V, error) {
	if value, ok := c.results.Get(key); ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		c.results.Add(key, value)
	}
	return value, err
}
