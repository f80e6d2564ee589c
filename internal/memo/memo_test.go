package memo

import (
	"errors"
	"testing"
)

func TestOnlySuccessesAreKept(t *testing.T) {
	cache, calls := New[int](1), 0
	get := func(key Key, failure error) int {
		value, _ := cache.Get(key, func() (int, error) { calls++; return calls, failure })
		return value
	}
	key, shifted := KeyOf([]byte("ab"), nil), KeyOf([]byte("a"), []byte("b"))
	got := [...]int{get(key, errors.New("failed")), get(key, nil), get(key, nil), get(shifted, nil), get(key, nil)}
	if want := [...]int{1, 2, 2, 3, 4}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
