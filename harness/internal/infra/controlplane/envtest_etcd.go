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
	rbacv1 "k8s.io/api/rbac/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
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
	// crds are those that the store has written, by name.
	crds Definitions
	// ownRules are the keys of the access rules that the API server came with.
	ownRules []string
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
	return &store{client: client, kinds: kinds, crds: Definitions{}}, err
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

// commitEach gives each operation a revision of its own, for the objects that the API server watches.
// It renews a watch from the last revision that it saw, and so would miss the rest of that revision's changes.
func (s *store) commitEach(ctx context.Context, operations []clientv3.Op) error {
	for _, operation := range operations {
		if _, err := s.transact(ctx, operation); err != nil {
			return err
		}
	}
	return nil
}

// keyRange is the keys from the first up to the second.
type keyRange [2]string

func put(prefix string, object client.Object) clientv3.Op {
	object.SetUID(uuid.NewUUID())
	object.SetCreationTimestamp(metav1.NewTime(time.Now()))
	value, err := json.Marshal(object)
	utilruntime.Must(err)
	return clientv3.OpPut(keyRoot+prefix+object.GetName(), string(value))
}

func (s *store) putCRD(crd *apiextv1.CustomResourceDefinition) clientv3.Op {
	establish(crd)
	s.crds[crd.Name] = crd
	return put(crdPrefix, crd)
}

// seed stores the CRDs, the namespaces and the rights of kubelets.
func (s *store) seed(ctx context.Context) error {
	operations := []clientv3.Op{put("clusterrolebindings/", &rbacv1.ClusterRoleBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRoleBinding"},
		ObjectMeta: metav1.ObjectMeta{Name: "system:nodes"},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "system:node"},
		Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: "system:nodes"}},
	})}
	for _, kind := range s.kinds {
		if kind.Custom() {
			operations = append(operations, s.putCRD(definition(kind)))
		}
	}
	for _, name := range append(namespaces(), metav1.NamespaceDefault) {
		operations = append(operations, put("namespaces/", &corev1.Namespace{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
			ObjectMeta: metav1.ObjectMeta{Name: name},
		}))
	}
	_, err := s.transact(ctx, operations...)
	return err
}

// accessRules returns the keys of all roles, admission policies and their bindings.
func (s *store) accessRules(ctx context.Context) ([]string, error) {
	var reads []clientv3.Op
	for _, prefix := range []string{
		"roles/", "rolebindings/", "clusterroles/", "clusterrolebindings/",
		"validatingadmissionpolicies/", "validatingadmissionpolicybindings/",
	} {
		reads = append(reads, clientv3.OpGet(keyRoot+prefix, clientv3.WithPrefix(), clientv3.WithKeysOnly()))
	}
	return s.transact(ctx, reads...)
}

// addedRules returns the keys of the access rules that the API server did not come with.
func (s *store) addedRules(ctx context.Context) ([]string, error) {
	rules, err := s.accessRules(ctx)
	return slices.DeleteFunc(rules, func(key string) bool { return slices.Contains(s.ownRules, key) }), err
}

func (s *store) deleteAddedRules(ctx context.Context) error {
	rules, err := s.addedRules(ctx)
	if err != nil {
		return err
	}
	var deletes []clientv3.Op
	for _, key := range rules {
		deletes = append(deletes, clientv3.OpDelete(key))
	}
	return s.commitEach(ctx, deletes)
}

// empty deletes all that a case can make, and reads it back to be sure.
func (s *store) empty(ctx context.Context) error {
	if err := s.deleteAddedRules(ctx); err != nil {
		return err
	}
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
	rules, err := s.addedRules(ctx)
	if err != nil {
		return err
	}
	left, err := s.transact(ctx, reads...)
	if left = append(left, rules...); len(left) > 0 {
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
	for _, prefix := range []string{"events", "leases/" + mco.Namespace, "deployments", "cronjobs", "serviceaccounts", "networkpolicies"} {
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
