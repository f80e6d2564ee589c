package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// store is the envtest backend's etcd, reached through its JSON gateway. It is
// the only code that knows how the API server stores objects, and it has two jobs
// that would otherwise take longer than a whole case (BenchmarkEtcdShortcuts):
// the API server stalls for two seconds after it has installed a CRD, and needs
// a request for each object that it deletes.
type store struct {
	client *http.Client
	kinds  []*mco.Kind
}

const (
	// etcd wants a socket's name to look like a host and a port.
	etcdSocket     = "localhost:2379"
	etcdPeerSocket = "localhost:2380"
	keyRoot        = "/registry/"
	crdPrefix      = "apiextensions.k8s.io/customresourcedefinitions/"
)

func newStore(dir string, kinds []*mco.Kind) *store {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return dialSocket(ctx, filepath.Join(dir, etcdSocket))
	}
	return &store{&http.Client{Transport: &http.Transport{DialContext: dial}}, kinds}
}

// dialSocket also reaches a socket whose path is too long for an address.
func dialSocket(ctx context.Context, path string) (net.Conn, error) {
	const longestAddress = 103
	if len(path) > longestAddress {
		dir, err := os.MkdirTemp("/tmp", "mcosim-link")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		link := filepath.Join(dir, "socket")
		if err := os.Symlink(path, link); err != nil {
			return nil, err
		}
		path = link
	}
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

type operation struct {
	Put    *keyValue `json:"request_put,omitempty"`
	Delete *keyRange `json:"request_delete_range,omitempty"`
	Range  *keyRange `json:"request_range,omitempty"`
}

type keyValue struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

type keyRange struct {
	Key []byte `json:"key"`
	End []byte `json:"range_end"`
}

// transact runs the operations as one, and returns the keys that they read.
func (s *store) transact(ctx context.Context, operations []operation) ([]string, error) {
	body, err := json.Marshal(map[string][]operation{"success": operations})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/v3/kv/txn", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("etcd failed: %w", err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return nil, fmt.Errorf("etcd failed: %w", err)
	}
	var reply struct {
		Responses []struct {
			Range struct{ KVs []keyValue } `json:"response_range"`
		}
	}
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &reply) != nil {
		return nil, fmt.Errorf("etcd failed: %s: %s", response.Status, bytes.TrimSpace(body))
	}
	var keys []string
	for _, response := range reply.Responses {
		for _, pair := range response.Range.KVs {
			keys = append(keys, string(pair.Key))
		}
	}
	return keys, nil
}

// seed stores the CRDs and the namespaces.
func (s *store) seed(ctx context.Context) error {
	var operations []operation
	put := func(prefix string, object client.Object) error {
		object.SetUID(uuid.NewUUID())
		object.SetCreationTimestamp(metav1.NewTime(time.Now()))
		value, err := json.Marshal(object)
		operations = append(operations, operation{Put: &keyValue{[]byte(keyRoot + prefix + object.GetName()), value}})
		return err
	}
	for _, crd := range definitions(s.kinds) {
		establish(crd)
		if err := put(crdPrefix, crd); err != nil {
			return err
		}
	}
	for _, name := range append(namespaces(), metav1.NamespaceDefault) {
		err := put("namespaces/", &corev1.Namespace{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
			ObjectMeta: metav1.ObjectMeta{Name: name},
		})
		if err != nil {
			return err
		}
	}
	_, err := s.transact(ctx, operations)
	return err
}

// empty deletes all that a case can make, and reads it back to be sure.
func (s *store) empty(ctx context.Context) error {
	groups, err := s.customGroups(ctx)
	if err != nil {
		return err
	}
	var deletes, reads []operation
	for _, keys := range s.caseKeys(groups) {
		deletes = append(deletes, operation{Delete: &keys})
		reads = append(reads, operation{Range: &keys})
	}
	if _, err := s.transact(ctx, deletes); err != nil {
		return err
	}
	left, err := s.transact(ctx, reads)
	if len(left) > 0 {
		return fmt.Errorf("something is still writing: %s", strings.Join(left, ", "))
	}
	return err
}

// customGroups returns the API groups that have CRDs.
func (s *store) customGroups(ctx context.Context) ([]string, error) {
	keys, err := s.transact(ctx, []operation{{Range: &under(crdPrefix)[0]}})
	for i, key := range keys {
		_, keys[i], _ = strings.Cut(strings.TrimPrefix(key, keyRoot+crdPrefix), ".")
	}
	return slices.Compact(slices.Sorted(slices.Values(keys))), err
}

func (s *store) caseKeys(groups []string) []keyRange {
	var ranges []keyRange
	// Real programs leave events, leases and what the operator deploys.
	for _, prefix := range []string{
		"events", "leases/" + mco.Namespace, "deployments", "cronjobs", "serviceaccounts", "networkpolicies",
		"roles", "rolebindings", "clusterroles", "clusterrolebindings", "validatingadmissionpolicies", "validatingadmissionpolicybindings",
	} {
		ranges = append(ranges, under(prefix+"/")...)
	}
	// A custom kind is stored under its group, in which Serve may have added some.
	for _, group := range groups {
		ranges = append(ranges, under(group+"/")...)
	}
	for _, kind := range s.kinds {
		switch {
		case kind.Custom():
		case kind.Plural == "nodes":
			ranges = append(ranges, under("minions/")...)
		case kind.Plural == "configmaps":
			// The API server keeps these for itself.
			ranges = append(ranges, under("configmaps/",
				"kube-system/extension-apiserver-authentication",
				"kube-system/kube-apiserver-legacy-service-account-token-tracking")...)
		default:
			ranges = append(ranges, under(kind.Plural+"/")...)
		}
	}
	return ranges
}

// under returns the keys under a prefix, but for the exceptions, which are sorted.
func under(prefix string, except ...string) []keyRange {
	var ranges []keyRange
	prefix = keyRoot + prefix
	from := prefix
	for _, name := range except {
		ranges = append(ranges, keyRange{[]byte(from), []byte(prefix + name)})
		from = prefix + name + "\x00"
	}
	return append(ranges, keyRange{[]byte(from), []byte(prefix + "\xff")})
}
