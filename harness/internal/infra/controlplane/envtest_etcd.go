package controlplane

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
)

// store is the envtest backend's etcd. It is
// the only code that knows how the API server stores objects, and it has two jobs
// that would otherwise take longer than a whole case (BenchmarkEtcdShortcuts):
// the API server stalls for two seconds after it has installed a CRD, and needs
// a request for each object that it deletes.
type store struct {
	client *clientv3.Client
	kinds  []*mco.Kind
}

const (
	// etcd wants a socket's name to look like a host and a port.
	etcdSocket     = "localhost:2379"
	etcdPeerSocket = "localhost:2380"
	keyRoot        = "/registry/"
	crdPrefix      = "apiextensions.k8s.io/customresourcedefinitions/"
)

func newStore(dir string, kinds []*mco.Kind) (*store, error) {
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		return loopback.DialSocket(ctx, filepath.Join(dir, etcdSocket))
	}
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{etcdSocket}, Logger: zap.NewNop(), DialOptions: []grpc.DialOption{grpc.WithContextDialer(dial)}})
	return &store{client, kinds}, err
}

// transact runs the operations as one, and returns the keys that they read.
func (s *store) transact(ctx context.Context, operations ...clientv3.Op) (keys []string, err error) {
	reply, err := s.client.Txn(ctx).Then(operations...).Commit()
	if err != nil {
		return nil, fmt.Errorf("etcd failed: %w", err)
	}
	for _, response := range reply.Responses {
		for _, pair := range response.GetResponseRange().GetKvs() {
			keys = append(keys, string(pair.Key))
		}
	}
	return keys, nil
}

// keyRange is the keys from the first up to the second.
type keyRange [2]string

// seed stores the CRDs and the namespaces.
func (s *store) seed(ctx context.Context) error {
	var operations []clientv3.Op
	put := func(prefix string, object client.Object) error {
		object.SetUID(uuid.NewUUID())
		object.SetCreationTimestamp(metav1.NewTime(time.Now()))
		value, err := json.Marshal(object)
		operations = append(operations, clientv3.OpPut(keyRoot+prefix+object.GetName(), string(value)))
		return err
	}
	for _, kind := range slices.DeleteFunc(slices.Clone(s.kinds), func(k *mco.Kind) bool { return !k.Custom() }) {
		crd := definition(kind)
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
	_, err := s.transact(ctx, operations...)
	return err
}

// empty deletes all that a case can make, and reads it back to be sure.
func (s *store) empty(ctx context.Context) error {
	groups, err := s.customGroups(ctx)
	if err != nil {
		return err
	}
	var deletes, reads []clientv3.Op
	for _, keys := range s.caseKeys(groups) {
		deletes = append(deletes, clientv3.OpDelete(keys[0], clientv3.WithRange(keys[1])))
		reads = append(reads, clientv3.OpGet(keys[0], clientv3.WithRange(keys[1])))
	}
	if _, err := s.transact(ctx, deletes...); err != nil {
		return err
	}
	left, err := s.transact(ctx, reads...)
	if len(left) > 0 {
		return fmt.Errorf("something is still writing: %s", strings.Join(left, ", "))
	}
	return err
}

// customGroups returns the API groups that have CRDs.
func (s *store) customGroups(ctx context.Context) ([]string, error) {
	keys, err := s.transact(ctx, clientv3.OpGet(keyRoot+crdPrefix, clientv3.WithPrefix(), clientv3.WithKeysOnly()))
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
		ranges = append(ranges, keyRange{from, prefix + name})
		from = prefix + name + "\x00"
	}
	return append(ranges, keyRange{from, prefix + "\xff"})
}
