package controlplane

import (
	"errors"
	"strings"
	"testing"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiext "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/internal/dev/testhost"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

func decode[T any](text string) *T {
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), value); err != nil {
		panic(err)
	}
	return value
}

func TestEnvtestCanBeAsStrictAsACluster(t *testing.T) {
	t.Parallel()
	ctx, create := t.Context(), metav1.CreateOptions{}
	gated := &mco.Kind{GVK: mcfgv1.GroupVersion.WithKind("Gated"), Plural: "gateds"}
	plane := must.Get(StartEnvtest(ctx, Options{Owner: testhost.Owner(t), Workloads: true, ExtraKinds: []*mco.Kind{gated}}))
	t.Cleanup(func() { must.Do(t, plane.Close()) })
	strict, admin := plane.(*envtestPlane), kubernetes.NewForConfigOrDie(plane.Config())
	as := func(user string, groups ...string) kubernetes.Interface {
		config := plane.Config()
		config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
		return kubernetes.NewForConfigOrDie(config)
	}
	wantDenial := func(t *testing.T, err error, text string) {
		t.Helper()
		if err == nil {
			t.Fatal("the request was allowed")
		}
		if denial := <-strict.Denials(); !strings.Contains(denial, text) {
			t.Errorf("the denial lacks %q: %s", text, denial)
		}
	}

	t.Run("a feature set has its own schemas", func(t *testing.T) {
		pools := definition(mco.KindOf(&mcfgv1.MachineConfigPool{}))
		pools.Spec.Versions[0].Schema.OpenAPIV3Schema = decode[apiextv1.JSONSchemaProps](
			`{type: object, properties: {spec: {type: object, properties: {maxUnavailable: {type: integer, default: 7}}}}}`)
		must.Do(t, strict.Define(ctx, Definitions{pools.Name: pools, gated.Resource().String(): nil}))
		pool := &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Spec: mcfgv1.MachineConfigPoolSpec{Paused: true}}
		must.Do(t, must.Get(loopback.Connect(plane.Kubeconfig())).Create(ctx, pool))
		if pool.Spec.Paused || pool.Spec.MaxUnavailable.IntValue() != 7 {
			t.Errorf("neither pruned nor defaulted: %+v", pool.Spec)
		}
		gateds := dynamic.NewForConfigOrDie(plane.Config()).Resource(gated.GVK.GroupVersion().WithResource(gated.Plural))
		if _, err := gateds.List(ctx, metav1.ListOptions{}); !apierrors.IsNotFound(err) {
			t.Errorf("a kind of another set is served: %v", err)
		}
		must.Do(t, strict.Define(ctx, Definitions{gated.Resource().String(): definition(gated)}))
		must.Get(gateds.List(ctx, metav1.ListOptions{}))
	})
	t.Run("a watch that is renewed misses no CRD", func(t *testing.T) {
		crds := apiext.NewForConfigOrDie(plane.Config()).CustomResourceDefinitions()
		one, other := definition(gated), definition(mco.KindOf(&mcfgv1.KubeletConfig{}))
		must.Do(t, strict.Define(ctx, Definitions{one.Name: one, other.Name: other}))
		one, other = must.Get(crds.Get(ctx, one.Name, metav1.GetOptions{})), must.Get(crds.Get(ctx, other.Name, metav1.GetOptions{}))
		if one.ResourceVersion == other.ResourceVersion {
			t.Errorf("both have the resource version %s, so a watch that ends between them loses one", one.ResourceVersion)
		}
	})
	t.Run("a denial names the missing rule", func(t *testing.T) {
		_, err := as("system:serviceaccount:a:b").CoreV1().Nodes().UpdateStatus(ctx, decode[corev1.Node](`metadata: {name: a}`), metav1.UpdateOptions{})
		wantDenial(t, err, `{apiGroups: [""], resources: ["nodes/status"], verbs: ["update"]}`)
	})
	t.Run("a node may change only itself", func(t *testing.T) {
		nodes := as("system:node:one", "system:nodes").CoreV1().Nodes()
		must.Get(nodes.Create(ctx, decode[corev1.Node](`metadata: {name: one}`), create))
		_, err := nodes.Create(ctx, decode[corev1.Node](`metadata: {name: two}`), create)
		wantDenial(t, err, `not allowed to modify node "two"`)
	})
	t.Run("admission policies hold", func(t *testing.T) {
		admission := admin.AdmissionregistrationV1()
		must.Get(admission.ValidatingAdmissionPolicies().Create(ctx, decode[admissionv1.ValidatingAdmissionPolicy](`{metadata: {name: guard}, spec: {
  validations: [{expression: "false"}],
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]}}}`), create))
		must.Get(admission.ValidatingAdmissionPolicyBindings().Create(ctx, decode[admissionv1.ValidatingAdmissionPolicyBinding](
			`{metadata: {name: guard}, spec: {policyName: guard, validationActions: [Deny]}}`), create))
		secrets, refusal := as("system:serviceaccount:a:b", "system:masters").CoreV1().Secrets(mco.Namespace), error(nil)
		must.Do(t, await(ctx, probeInterval, func() error {
			if _, refusal = secrets.Create(ctx, decode[corev1.Secret](`metadata: {name: a}`), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}); refusal == nil {
				return errors.New("the policy is not in force")
			}
			return nil
		}))
		wantDenial(t, refusal, "ValidatingAdmissionPolicy 'guard'")
	})
	t.Run("a reset takes a case's roles and policies, and leaves the server's", func(t *testing.T) {
		roles := admin.RbacV1().ClusterRoles()
		must.Get(roles.Create(ctx, decode[rbacv1.ClusterRole](`metadata: {name: of-a-case}`), create))
		must.Do(t, plane.Reset(ctx))
		must.Get(roles.Get(ctx, "cluster-admin", metav1.GetOptions{}))
		if _, err := roles.Get(ctx, "of-a-case", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			t.Errorf("got %v, want not found", err)
		}
		if left := must.Get(admin.AdmissionregistrationV1().ValidatingAdmissionPolicies().List(ctx, metav1.ListOptions{})).Items; len(left) > 0 {
			t.Errorf("the policy %s is left", left[0].Name)
		}
	})
}
