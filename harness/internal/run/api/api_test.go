package api

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/mcosim/mcosim/harness/internal/infra/controlplane"
	"github.com/mcosim/mcosim/harness/internal/infra/owner"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func newMemory() *Memory { return NewMemory(rand.New(rand.NewPCG(1, 1))) }

func startRemote(t *testing.T) Remote { return startRemoteWith(t, nil) }

func startRemoteWith(t *testing.T, flags map[string]string) Remote {
	t.Helper()
	o, err := owner.Claim()
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, o.Close()) })
	plane, err := controlplane.StartEnvtest(t.Context(), controlplane.Options{Owner: o, Flags: flags})
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, plane.Close()) })
	remote, err := Dial(plane.Config())
	must.Do(t, err)
	return remote
}

func newPool(name string) *mcfgv1.MachineConfigPool {
	return &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// The memory server is held to what a real one does, write by write.
func TestServersAgree(t *testing.T) {
	type seen struct {
		Write      string
		Refusal    metav1.StatusReason
		Changes    int
		Generation int64
		Paused     bool
		Machines   int32
	}
	want := []seen{
		{Write: "create drops status", Changes: 1, Generation: 1},
		{Write: "create again", Refusal: metav1.StatusReasonAlreadyExists, Generation: 1},
		{Write: "create with a bad name", Refusal: metav1.StatusReasonInvalid, Generation: 1},
		{Write: "status leaves the spec", Changes: 1, Generation: 1, Machines: 3},
		{Write: "spec leaves the status", Changes: 1, Generation: 2, Paused: true, Machines: 3},
		{Write: "no change", Generation: 2, Paused: true, Machines: 3},
		{Write: "stale update", Refusal: metav1.StatusReasonConflict, Generation: 2, Paused: true, Machines: 3},
		{Write: "label", Changes: 1, Generation: 2, Paused: true, Machines: 3},
		{Write: "put without status", Changes: 1, Generation: 3, Machines: 3},
		{Write: "replace", Changes: 1, Generation: 3},
		{Write: "delete", Changes: 1},
		{Write: "delete again", Refusal: metav1.StatusReasonNotFound},
	}
	for name, server := range map[string]Server{"memory": newMemory(), "envtest": startRemote(t)} {
		t.Run(name, func(t *testing.T) {
			ctx, changes := t.Context(), 0
			cache := NewCache(server, clock.RealClock{}, func(_, _ client.Object) { changes++ })
			c := cache.Client()
			var got []seen
			note := func(write string, err error) {
				stored := newPool("p")
				must.Do(t, client.IgnoreNotFound(c.Get(ctx, client.ObjectKeyFromObject(stored), stored)))
				got = append(got, seen{write, apierrors.ReasonForError(err), changes, stored.Generation, stored.Spec.Paused, stored.Status.MachineCount})
				changes = 0
			}

			pool := newPool("p")
			pool.Status.MachineCount = 9
			note("create drops status", c.Create(ctx, pool))
			stale := pool.DeepCopy()
			note("create again", c.Create(ctx, newPool("p")))
			note("create with a bad name", c.Create(ctx, newPool("P_")))
			pool.Spec.Paused, pool.Status.MachineCount = true, 3
			note("status leaves the spec", c.Status().Update(ctx, pool))
			pool.Spec.Paused, pool.Status.MachineCount = true, 9
			note("spec leaves the status", c.Update(ctx, pool))
			note("no change", c.Update(ctx, pool))
			note("stale update", c.Update(ctx, stale))
			before := pool.DeepCopy()
			pool.Labels = map[string]string{"a": "b"}
			note("label", c.Patch(ctx, pool, client.MergeFrom(before)))
			note("put without status", cache.Put(ctx, newPool("p")))
			note("replace", cache.Replace(ctx, newPool("p")))
			note("delete", c.Delete(ctx, pool))
			note("delete again", c.Delete(ctx, pool))

			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			must.Do(t, cache.Err())
		})
	}
}

func TestServersRefuseWhatEtcdDoes(t *testing.T) {
	ofSize := func(size int) *mcfgv1.MachineConfig {
		return &mcfgv1.MachineConfig{ObjectMeta: metav1.ObjectMeta{Name: "c"}, Spec: mcfgv1.MachineConfigSpec{OSImageURL: strings.Repeat("a", size)}}
	}
	for name, server := range map[string]Server{"memory": newMemory(), "envtest": startRemote(t)} {
		created := server.Create(t.Context(), ofSize(MaxObjectSize))
		config := ofSize(MaxObjectSize - 2048)
		must.Do(t, server.Create(t.Context(), config))
		config.Spec = ofSize(MaxObjectSize).Spec
		for _, err := range []error{created, server.Update(t.Context(), config, Main)} {
			if !apierrors.IsInternalError(err) || err.Error() != "etcdserver: request is too large" {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestReadersGetCopiesInNameOrder(t *testing.T) {
	c := NewCache(newMemory(), clock.RealClock{}, func(_, _ client.Object) {}).Client()
	for name, node := range map[string]string{"c": "n1", "a": "n1", "b": "n2"} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, Labels: map[string]string{"k": "v"}}, Spec: corev1.PodSpec{NodeName: node}}
		must.Do(t, c.Create(t.Context(), pod))
	}
	for range 2 {
		var pods corev1.PodList
		must.Do(t, c.List(t.Context(), &pods, client.MatchingFields{"spec.nodeName": "n1"}, client.MatchingLabels{"k": "v"}))
		if len(pods.Items) != 2 || pods.Items[0].Name != "a" || pods.Items[1].Name != "c" {
			t.Fatalf("listed %v, want a and c", pods.Items)
		}
		pods.Items[0].Labels["k"] = "changed by a reader"
	}
}

func TestAnExpiredWatchListsAgain(t *testing.T) {
	ctx, remote := t.Context(), startRemoteWith(t, map[string]string{"min-request-timeout": "1", "etcd-compaction-interval": "200ms"})
	cache := NewCache(remote, clock.RealClock{}, func(_, _ client.Object) {})
	stop, err := cache.Follow(ctx, remote.Sources()...)
	must.Do(t, err)
	defer stop()
	await := func(condition func() bool) {
		for !condition() {
			<-cache.Arrived()
		}
	}

	// Once etcd has compacted these writes, the watches of all other kinds are too old to resume.
	for i := range 3 {
		must.Do(t, cache.Client().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i)}}))
	}
	await(func() bool {
		cache.inbox.mu.Lock()
		defer cache.inbox.mu.Unlock()
		return slices.ContainsFunc(cache.inbox.events, func(event watch.Event) bool {
			list, _ := event.Object.(listing)
			return list.kind == mco.KindOf(&mcfgv1.MachineConfigPool{}) || event.Type == watch.Error
		})
	})
	ours, theirs := newPool("ours"), newPool("theirs")
	must.Do(t, cache.Client().Create(ctx, ours))
	must.Do(t, remote.Create(ctx, theirs))
	cache.Drain()
	must.Do(t, cache.AwaitWrite(ctx, mco.RefOf(theirs), theirs.ResourceVersion))
	must.Do(t, cache.Err())
	if cache.Lookup(mco.RefOf(ours)) == nil {
		t.Error("the list removed an object that is newer than the list")
	}
}

func TestOutsideWritesEnterOnlyWhenAskedFor(t *testing.T) {
	ctx, remote := t.Context(), startRemote(t)
	cache := NewCache(remote, clock.RealClock{}, func(_, _ client.Object) {})
	stop, err := cache.Follow(ctx, remote.Sources()...)
	must.Do(t, err)
	defer stop()

	ours := newPool("ours")
	must.Do(t, cache.Client().Create(ctx, ours))
	must.Do(t, cache.Client().Delete(ctx, ours))
	theirs := newPool("theirs")
	must.Do(t, remote.Create(ctx, theirs))
	if cache.Lookup(mco.RefOf(theirs)) != nil {
		t.Error("an outside write entered the cache by itself")
	}
	must.Do(t, cache.AwaitWrite(ctx, mco.RefOf(theirs), theirs.ResourceVersion))
	if cache.Lookup(mco.RefOf(ours)) != nil {
		t.Error("the echo of our own creation brought a deleted object back")
	}

	// A step that replaces an object outlasts a write that the cache has yet to see.
	theirs.Spec.Paused = true
	must.Do(t, remote.Update(ctx, theirs, Main))
	must.Do(t, cache.Replace(ctx, newPool("theirs")))
	if mco.Find[*mcfgv1.MachineConfigPool](cache.Objects(), "theirs").Spec.Paused {
		t.Error("the outside write won")
	}

	must.Do(t, remote.Delete(ctx, theirs))
	if news, err := cache.Relist(ctx); err != nil || !news || len(cache.Objects()) > 0 {
		t.Errorf("Relist = %t, %v, leaving %d objects; want news and none", news, err, len(cache.Objects()))
	}
}

func TestObjectsAreDatedByTheRunsClock(t *testing.T) {
	ctx, remote := t.Context(), startRemote(t)
	start := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
	now := clocktesting.NewFakePassiveClock(start)
	cache := NewCache(remote, now, func(_, _ client.Object) {})
	wantAge := func(what string, object client.Object, want time.Duration) {
		t.Helper()
		if got := now.Since(object.GetCreationTimestamp().Time); got != want {
			t.Errorf("%s is %s old, want %s", what, got, want)
		}
	}

	ours, theirs := newPool("ours"), newPool("theirs")
	must.Do(t, cache.Client().Create(ctx, ours))
	now.SetTime(start.Add(time.Hour))
	ours.Spec.Paused = true
	must.Do(t, cache.Client().Update(ctx, ours))
	must.Do(t, remote.Create(ctx, theirs))
	cache.followed = remote.Sources()
	_, err := cache.Relist(ctx)
	must.Do(t, err)
	wantAge("the writer's copy", ours, time.Hour)
	wantAge("an updated object", cache.Lookup(mco.RefOf(ours)), time.Hour)
	wantAge("another's object", cache.Lookup(mco.RefOf(theirs)), 0)

	must.Do(t, remote.Delete(ctx, ours))
	must.Do(t, remote.Create(ctx, newPool("ours")))
	_, err = cache.Relist(ctx)
	must.Do(t, err)
	wantAge("an object made again", cache.Lookup(mco.RefOf(ours)), 0)
}

func TestUnreachableServerIsTheEnvironmentsFault(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	remote, err := Dial(&rest.Config{Host: gone.URL})
	must.Do(t, err)
	cache := NewCache(remote, clock.RealClock{}, func(_, _ client.Object) {})
	if err := cache.Put(t.Context(), newPool("p")); err == nil || exit.CodeOf(cache.Err()) != exit.Environment {
		t.Errorf("Put = %v, Err = %v", err, cache.Err())
	}
}

// BenchmarkServers is why the memory backend has a server of its own.
func BenchmarkServers(b *testing.B) {
	for name, server := range map[string]Server{
		"memory":      newMemory(),
		"fake-client": Remote{writer: connection{WithWatch: fake.NewClientBuilder().WithScheme(mco.Scheme()).WithStatusSubresource(newPool("")).Build()}},
	} {
		b.Run(name, func(b *testing.B) {
			pool := newPool("p")
			must.Do(b, server.Create(b.Context(), pool))
			for b.Loop() {
				pool.Status.MachineCount++
				pool.Status.Configuration.Name = strconv.Itoa(int(pool.Status.MachineCount))
				must.Do(b, server.Update(b.Context(), pool, Status))
			}
		})
	}
}
