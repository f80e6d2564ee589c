package suite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Serve tells w how to reach the last case's cluster, and keeps it running until
// ctx ends. It needs Options.Keep.
func (h *Harness) Serve(ctx context.Context, w io.Writer) error {
	kubeconfig := filepath.Join(h.owner.Dir(), "kubeconfig")
	if err := os.WriteFile(kubeconfig, h.plane.Kubeconfig(), 0o600); err != nil {
		return err
	}
	fmt.Fprintln(w, "\nEach machine's disk, with its log:")
	for _, line := range h.kept.Locations() {
		fmt.Fprintln(w, "  "+line)
	}
	fmt.Fprintf(w, "The cluster is up until Ctrl-C:\n  export KUBECONFIG=%s\n  kubectl get mcp,mc,co,nodes\n", kubeconfig)

	serving, done := h.whilePlaneLives(ctx)
	defer done()
	if err := h.kept.Serve(serving); !errors.Is(err, context.Cause(ctx)) {
		return err
	}
	return nil
}
