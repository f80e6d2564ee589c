package operator

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	clienttesting "k8s.io/client-go/testing"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/installer"
	"github.com/mcosim/mcosim/sim/render"
)

// cluster runs the controllers over a fake client. It retries no errors, so
// whatever recovers here does so through watches alone.
type cluster struct {
	*testing.T
	mco.Env
	clock       *clocktesting.FakePassiveClock
	extras      render.Extras
	controllers []mco.Controller
	held        string
	queue       []work
	seen        map[mco.Ref]client.Object
	log         []string
}

type work struct {
	due        time.Time
	controller int
	request    reconcile.Request
}

func profile(t *testing.T, name string, overrides ...json.RawMessage) *release.Profile {
	t.Helper()
	p, err := release.Load(name, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{T: t, clock: clocktesting.NewFakePassiveClock(time.Unix(1e9, 0)), seen: map[mco.Ref]client.Object{}}
	builder := fake.NewClientBuilder().WithScheme(mco.Scheme()).WithInterceptorFuncs(c.interceptors()).
		WithObjectTracker(clienttesting.NewObjectTracker(mco.Scheme(), serializer.NewCodecFactory(mco.Scheme()).UniversalDecoder())).
		WithIndex(&corev1.Pod{}, "spec.nodeName", func(o client.Object) []string { return []string{o.(*corev1.Pod).Spec.NodeName} })
	for _, kind := range mco.Kinds() {
		if kind.HasStatus {
			builder.WithStatusSubresource(kind.New())
		}
	}
	c.Env = mco.Env{Client: builder.Build(), Clock: c.clock, Rand: rand.New(rand.NewPCG(1, 1)), Logf: func(format string, args ...any) {
		c.log = append(c.log, fmt.Sprintf(format, args...))
	}}
	return c
}

// interceptors add what the fake client lacks: UIDs, generations and watches.
func (c *cluster) interceptors() interceptor.Funcs {
	spec := func(o client.Object) any {
		if field := reflect.ValueOf(o).Elem().FieldByName("Spec"); field.IsValid() {
			return field.Interface()
		}
		return nil
	}
	return interceptor.Funcs{
		Create: func(ctx context.Context, api client.WithWatch, o client.Object, _ ...client.CreateOption) error {
			o.SetUID(types.UID("uid-" + o.GetName()))
			o.SetGeneration(1)
			return c.notify(o, api.Create(ctx, o))
		},
		Update: func(ctx context.Context, api client.WithWatch, o client.Object, _ ...client.UpdateOption) error {
			if old := c.seen[mco.RefOf(o)]; old != nil && !equality.Semantic.DeepEqual(spec(old), spec(o)) {
				o.SetGeneration(old.GetGeneration() + 1)
			}
			return c.notify(o, api.Update(ctx, o))
		},
		Patch: func(ctx context.Context, api client.WithWatch, o client.Object, patch client.Patch, _ ...client.PatchOption) error {
			return c.notify(o, api.Patch(ctx, o, patch))
		},
		Delete: func(ctx context.Context, api client.WithWatch, o client.Object, _ ...client.DeleteOption) error {
			return c.notify(o, api.Delete(ctx, o))
		},
		SubResourceUpdate: func(ctx context.Context, api client.Client, _ string, o client.Object, _ ...client.SubResourceUpdateOption) error {
			return c.notify(o, api.Status().Update(ctx, o))
		},
	}
}

func (c *cluster) notify(written client.Object, err error) error {
	if err != nil {
		return err
	}
	ref := mco.RefOf(written)
	before, after := c.seen[ref], ref.New()
	if c.Client.Get(c.Context(), ref.ObjectKey, after) != nil {
		after = nil
	}
	c.seen[ref] = after
	c.deliver(before, after)
	return nil
}

func (c *cluster) deliver(before, after client.Object) {
	for i, controller := range c.controllers {
		for _, request := range controller.Watch(c.Context(), before, after) {
			c.enqueue(work{c.clock.Now().Add(controller.Delay), i, request})
		}
	}
}

func (c *cluster) enqueue(w work) {
	c.queue = append(c.queue, w)
	slices.SortStableFunc(c.queue, func(a, b work) int {
		if a.due.Equal(b.due) {
			return a.controller - b.controller
		}
		return a.due.Compare(b.due)
	})
}

// start replaces the controllers by those of a release.
func (c *cluster) start(p *release.Profile) {
	controllers, err := Controllers(c.Env, p, c.extras)
	must.Do(c.T, err)
	c.controllers, c.queue = append([]mco.Controller{Operator(c.Env, p), ConfigOperator(c.Env, p)}, controllers...), nil
	for _, object := range c.seen {
		if object != nil {
			c.deliver(nil, object)
		}
	}
}

// settle runs until no work is left, and returns how long that took.
func (c *cluster) settle() time.Duration {
	c.Helper()
	began := c.clock.Now()
	for range 500 {
		i := slices.IndexFunc(c.queue, func(w work) bool { return c.controllers[w.controller].Name != c.held })
		if i < 0 {
			return c.clock.Since(began)
		}
		next := c.queue[i]
		c.queue = slices.DeleteFunc(c.queue, func(w work) bool { return w.controller == next.controller && w.request == next.request })
		if next.due.After(c.clock.Now()) {
			c.clock.SetTime(next.due)
		}
		result, err := c.controllers[next.controller].Reconcile(c.Context(), next.request)
		if err != nil {
			c.log = append(c.log, "error: "+err.Error())
		}
		if result.RequeueAfter > 0 {
			c.enqueue(work{c.clock.Now().Add(result.RequeueAfter), next.controller, next.request})
		}
	}
	c.Fatalf("does not settle:\n%s", strings.Join(c.log, "\n"))
	return 0
}

// install creates the objects of a new cluster and starts its controllers.
func (c *cluster) install(p *release.Profile) *cluster {
	config, err := installer.ParseConfig(manifest.File{Name: "install-config.yaml", Data: installer.SampleConfig("aws")})
	must.Do(c.T, err)
	assets, err := installer.Generate(p, config, nil)
	must.Do(c.T, err)
	c.put(assets.Cluster...)
	c.start(p)
	return c
}

func (c *cluster) upgrade(p *release.Profile) {
	var objects mco.Objects
	for _, object := range c.seen {
		if object != nil {
			objects = append(objects, object)
		}
	}
	payload, err := installer.Payload(p, objects)
	must.Do(c.T, err)
	c.controllers = nil
	c.put(payload...)
	c.start(p)
}

// put creates or replaces objects, with their status.
func (c *cluster) put(objects ...client.Object) {
	c.Helper()
	for _, object := range objects {
		written := mco.Copy(object)
		if old := c.seen[mco.RefOf(object)]; old != nil {
			written.SetResourceVersion(old.GetResourceVersion())
			must.Do(c.T, c.Client.Update(c.Context(), written))
		} else {
			written.SetResourceVersion("")
			must.Do(c.T, c.Client.Create(c.Context(), written))
		}
		if mco.KindOf(object).HasStatus {
			withStatus := mco.Copy(object)
			withStatus.SetResourceVersion(written.GetResourceVersion())
			must.Do(c.T, c.Client.Status().Update(c.Context(), withStatus))
		}
	}
}

func (c *cluster) remove(object client.Object) {
	c.Helper()
	must.Do(c.T, c.Client.Delete(c.Context(), object))
}

// find returns a copy of the cluster-scoped object, or nil.
func find[T any, P interface {
	*T
	client.Object
}](c *cluster, name string) P {
	object, err := lookup[T, P](c.Context(), c.Client, name)
	must.Do(c.T, err)
	return object
}

func (c *cluster) pool(name string) *mcfgv1.MachineConfigPool {
	return find[mcfgv1.MachineConfigPool](c, name)
}

func (c *cluster) target(pool string) string { return c.pool(pool).Spec.Configuration.Name }

func (c *cluster) config(name string) *mcfgv1.MachineConfig {
	return find[mcfgv1.MachineConfig](c, name)
}

// condition returns one of the ClusterOperator's as "STATUS|REASON|MESSAGE".
func (c *cluster) condition(kind configv1.ClusterStatusConditionType) string {
	found := (&report{status: find[configv1.ClusterOperator](c, mco.ClusterOperatorName).Status}).get(kind)
	return fmt.Sprintf("%s|%s|%s", found.Status, found.Reason, found.Message)
}

func (c *cluster) want(what string, got, want any) {
	c.Helper()
	if !reflect.DeepEqual(got, want) {
		c.Errorf("%s:\n got %v\nwant %v\nlog:\n%s", what, got, want, strings.Join(c.log, "\n"))
	}
}

func (c *cluster) wantHealthy(version string) {
	c.Helper()
	c.want("Degraded", c.condition(configv1.OperatorDegraded), "False||")
	c.want("Progressing", c.condition(configv1.OperatorProgressing), "False||Cluster version is "+version)
	c.want("Available", strings.HasPrefix(c.condition(configv1.OperatorAvailable), "True|"), true)
}

func newNode(name, role, current, desired, state string) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name:        name,
		Labels:      map[string]string{mco.NodeRolePrefix + role: ""},
		Annotations: map[string]string{mco.CurrentConfig: current, mco.DesiredConfig: desired, mco.State: state},
	}}
}

func newConfig(name, role, ignition string) *mcfgv1.MachineConfig {
	config := &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{mco.RoleLabel: role}}}
	config.Spec.Config.Raw = []byte(ignition)
	return config
}

func selecting(key, value string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
}
