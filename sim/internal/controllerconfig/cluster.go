package controllerconfig

import (
	"bytes"
	"context"
	"fmt"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// ClusterInputs returns the kinds that FromCluster reads.
func ClusterInputs() []*mco.Kind {
	return []*mco.Kind{
		mco.KindOf(&configv1.Infrastructure{}),
		mco.KindOf(&configv1.Network{}),
		mco.KindOf(&configv1.DNS{}),
		mco.KindOf(&configv1.Proxy{}),
		mco.KindOf(&configv1.Image{}),
		mco.KindOf(&corev1.ConfigMap{}),
	}
}

// FromCluster derives the ControllerConfig from API objects. bringUp says that
// the operator has not yet finished its first sync.
func FromCluster(ctx context.Context, c client.Reader, p *release.Profile, bringUp bool) (*mcfgv1.ControllerConfig, error) {
	r := &reader{client: c}
	cluster := client.ObjectKey{Name: mco.Singleton}
	s := Sources{
		Infrastructure: required(ctx, r, cluster, &configv1.Infrastructure{}),
		Network:        required(ctx, r, cluster, &configv1.Network{}),
		DNS:            required(ctx, r, cluster, &configv1.DNS{}),
		Proxy:          optional(ctx, r, cluster, &configv1.Proxy{}),
		PullSecret:     &corev1.ObjectReference{Namespace: mco.ConfigNamespace, Name: mco.PullSecretName},
		RootCA:         r.configMap(ctx, mco.RootCA),
		KubeCA:         r.configMap(ctx, r.kubeCA(ctx, p.Inputs.KubeCA, bringUp)),
		Images:         r.configMap(ctx, mco.Images),
		OSImage:        r.configMap(ctx, mco.OSImage),
		TrustBundles:   []*corev1.ConfigMap{optional(ctx, r, mco.TrustBundle.Key(), &corev1.ConfigMap{})},
	}
	if name := s.Infrastructure.Spec.CloudConfig.Name; name != "" {
		s.CloudConfig = r.configMap(ctx, mco.InConfigNamespace(name))
	}
	if p.Inputs.GeneratedCloudConfig != release.RunsNowhere {
		s.GeneratedCloudConfig = optional(ctx, r, mco.GeneratedCloudConfig.Key(), &corev1.ConfigMap{})
	}
	if p.Inputs.RegistryCAs {
		s.RegistryCAs = optional(ctx, r, mco.RegistryCA.Key(), &corev1.ConfigMap{})
		if image := optional(ctx, r, cluster, &configv1.Image{}); image != nil && image.Spec.AdditionalTrustedCA.Name != "" {
			s.UserRegistryCAs = optional(ctx, r, mco.InConfigNamespace(image.Spec.AdditionalTrustedCA.Name).Key(), &corev1.ConfigMap{})
		}
	}
	if s.Proxy != nil && s.Proxy.Spec.TrustedCA.Name != "" {
		if bundle := mco.InConfigNamespace(s.Proxy.Spec.TrustedCA.Name); bundle != mco.TrustBundle {
			s.TrustBundles = append(s.TrustBundles, r.configMap(ctx, bundle))
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	for _, bundle := range s.TrustBundles {
		// The operator also parses the certificates. Scenarios are written with made-up ones.
		if data := mco.ConfigMapValue(bundle, mco.BundleKey); len(data) > 0 && !bytes.Contains(data, []byte("-----BEGIN CERTIFICATE-----")) {
			return nil, fmt.Errorf("configmap %s/%s doesn't have a valid PEM bundle", bundle.Namespace, bundle.Name)
		}
	}
	return Build(p, s)
}

// reader keeps the first error of a series of reads.
type reader struct {
	client client.Reader
	err    error
}

func (r *reader) kubeCA(ctx context.Context, rules release.KubeCA, bringUp bool) mco.ConfigMap {
	maySwitch := rules.Switch == release.SwitchAtOnce || rules.Switch == release.SwitchAfterBringUp && !bringUp
	switch {
	case maySwitch && optional(ctx, r, mco.BootstrapDone.Key(), &corev1.ConfigMap{}) != nil:
		return mco.LiveKubeCA
	case rules.Writer == release.KubeCAFromAPIServerOperator:
		return mco.OperatorKubeCA
	}
	return mco.BootstrapKubeCA
}

func (r *reader) configMap(ctx context.Context, name mco.ConfigMap) *corev1.ConfigMap {
	return required(ctx, r, name.Key(), &corev1.ConfigMap{})
}

func required[T client.Object](ctx context.Context, r *reader, key client.ObjectKey, into T) T {
	if r.err == nil {
		r.err = r.client.Get(ctx, key, into)
	}
	return into
}

func optional[T client.Object](ctx context.Context, r *reader, key client.ObjectKey, into T) (found T) {
	err := r.client.Get(ctx, key, into)
	if err == nil {
		return into
	}
	if r.err == nil && !apierrors.IsNotFound(err) {
		r.err = err
	}
	return found
}
