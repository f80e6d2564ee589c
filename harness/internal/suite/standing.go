package suite

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/mcosim/mcosim/harness/internal/infra/kubelet"
	"github.com/mcosim/mcosim/harness/internal/infra/registry"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/sim/installer"
)

// standing is what a harness with Options.Keep has besides.
type standing struct {
	registry *registry.Registry
	// images are the registry's, by their names in a payload.
	images map[string]string
	// identity is the kubelet's, and apiServerFlags tell the API server of it.
	identity       tls.Certificate
	apiServerFlags map[string]string
	stops          []func() error
}

func (h *Harness) prepareToStand() (err error) {
	s := &h.standing
	if s.registry, err = registry.New(registry.RHEL9); err != nil {
		return err
	}
	s.images = s.registry.AddPayload(installer.ImageNames())
	s.identity, s.apiServerFlags, err = kubelet.NewIdentity(h.owner.Dir())
	return err
}

func (s *standing) close() (err error) {
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop())
	}
	s.stops = nil
	return err
}

func (s *standing) onClose(stop func()) {
	s.stops = append(s.stops, func() error { stop(); return nil })
}

// Access is how to reach a standing cluster.
type Access struct {
	Config     *rest.Config
	Kubeconfig string
	// Registry has the variables that lead a program to the registry, as NAME=value.
	Registry []string
	// Disks says where each machine's disk is.
	Disks []string
}

// Stand keeps the last case's cluster running until Close. It needs Options.Keep.
// The kubeconfig goes to the named file, or else to a temporary one.
func (h *Harness) Stand(kubeconfig string) (Access, error) {
	s := &h.standing
	access := Access{Config: h.plane.Config(), Kubeconfig: cmp.Or(kubeconfig, filepath.Join(h.owner.Dir(), "kubeconfig")), Disks: h.kept.Locations()}
	logs := &kubelet.Logs{}
	cluster := h.kept.Stand(logs, func(err error) { fmt.Fprintf(h.options.Progress, "mcosim: %v\n", err) })
	var serving sync.WaitGroup
	serving.Go(func() { h.markLost(cluster.Serve(h.lost)) })
	s.onClose(serving.Wait)
	// kind's API server cannot reach this host's loopback.
	if h.options.Backend != Kind {
		wait, err := kubelet.Start(h.lost, access.Config, s.identity, cluster, logs)
		if err != nil {
			return access, err
		}
		s.onClose(wait)
	}
	proxy, stop := s.registry.Listen(nil)
	s.onClose(stop)
	certificate := filepath.Join(h.owner.Dir(), "registry.crt")
	access.Registry = []string{"HTTPS_PROXY=http://" + proxy, "NO_PROXY=127.0.0.1,localhost", "SSL_CERT_FILE=" + certificate}
	if err := os.WriteFile(certificate, s.registry.Certificate, 0o600); err != nil {
		return access, err
	}
	return access, s.writeKubeconfig(access.Kubeconfig, h.plane.Kubeconfig())
}

// Lost returns why a standing cluster has ended by itself, or nil.
func (h *Harness) Lost() error { return context.Cause(h.lost) }

// kubeconfigMark tells a file that a killed mcosim has left from a user's own.
const kubeconfigMark = "# mcosim removes this file with its cluster.\n"

// CheckKubeconfig refuses a place for the kubeconfig that cannot be written, or where something would be lost.
func CheckKubeconfig(file string) error {
	info, err := os.Lstat(file)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(file))
	} else if err == nil {
		var old []byte
		if info.Mode().IsRegular() {
			old, _ = os.ReadFile(file)
		}
		if !info.Mode().IsRegular() || info.Size() > 0 && !bytes.HasPrefix(old, []byte(kubeconfigMark)) {
			err = fmt.Errorf("%s exists, and mcosim did not write it; name a new file", file)
		}
	}
	return exit.BadInput.Wrap(err)
}

func (s *standing) writeKubeconfig(file string, kubeconfig []byte) error {
	if err := CheckKubeconfig(file); err != nil {
		return err
	}
	// A new file gets a private mode, which an earlier file may lack.
	remove := func() error {
		if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	s.stops = append(s.stops, remove)
	return errors.Join(remove(), os.WriteFile(file, append([]byte(kubeconfigMark), kubeconfig...), 0o600))
}
