// Package must ends a test whose setup has failed. Only tests import it.
package must

import "testing"

// Do fails the test if err is not nil.
func Do(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Get returns the value of a call. It panics on an error, because Go allows no test beside a call's two results.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
