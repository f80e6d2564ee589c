package upstream

import "testing"

func TestAnUnconfinedProcessGetsNoRoot(t *testing.T) {
	if _, err := OpenRoot(t.TempDir(), nil); err == nil {
		t.Error("a test, which is not the first process of a namespace, was given a root")
	}
}
