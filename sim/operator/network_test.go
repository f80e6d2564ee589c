package operator_test

import (
	"strings"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/sim/internal/installtest"
	"github.com/mcosim/mcosim/sim/operator"
)

const proxied = "proxy: {httpProxy: 'http://proxy.example.com', noProxy: mine.example.com}"

// settle returns the Proxy status before and after the controller has seen every object.
func settle(t *testing.T, install installtest.Install) (before, after configv1.ProxyStatus, writes int) {
	t.Helper()
	p, assets := install.Generate(t)
	api := installtest.Cluster(assets.Cluster...)
	controller := operator.NetworkOperator(mco.Env{Client: api, Logf: func(string, ...any) { writes++ }}, p)
	proxy := mco.Find[*configv1.Proxy](assets.Cluster, mco.Singleton)
	before = proxy.Status
	for _, object := range append(assets.Cluster, &corev1.Node{}) {
		for _, request := range controller.Watch(t.Context(), nil, object) {
			if _, err := controller.Reconcile(t.Context(), request); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := api.Get(t.Context(), mco.RefOf(proxy).ObjectKey, proxy); err != nil {
		t.Fatal(err)
	}
	return before, proxy.Status, writes
}

func TestAStatusThatAgreesIsLeftAlone(t *testing.T) {
	for _, platform := range mco.Platforms() {
		before, after, writes := settle(t, installtest.Install{Release: "4.6", Platform: platform, Config: proxied})
		if before != after || writes != 0 || !strings.Contains(after.NoProxy, "etcd-2.demo.example.com,localhost") {
			t.Errorf("%s: %d writes turned %+v into %+v", platform, writes, before, after)
		}
	}
}

func TestItsOwnRulesReplaceTheInstallers(t *testing.T) {
	before, after, writes := settle(t, installtest.Install{Release: "4.6", Config: proxied, Values: "installer: {noProxy: {machineNetwork: nowhere}}"})
	if want := strings.Replace(before.NoProxy, ".svc,", ".svc,10.0.0.0/16,", 1); after.NoProxy != want || writes != 1 {
		t.Errorf("%d writes gave %q, want one that gives %q", writes, after.NoProxy, want)
	}
}

func TestTheStatusGoesWithTheProxy(t *testing.T) {
	stale := "{apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}, status: {httpProxy: old}}"
	if _, after, _ := settle(t, installtest.Install{Release: "4.6", Manifests: stale}); after != (configv1.ProxyStatus{}) {
		t.Errorf("got %+v", after)
	}
}
