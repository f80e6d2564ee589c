package controlplane

import (
	"context"

	apiext "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// Serve makes a running API server serve one more custom kind, or one more version of a kind.
func Serve(ctx context.Context, config *rest.Config, kind *mco.Kind) error {
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	defer connection.CloseIdleConnections()
	client, err := apiext.NewForConfigAndClient(config, connection)
	if err != nil {
		return err
	}
	crds, wanted := client.CustomResourceDefinitions(), definition(kind)
	if _, err = crds.Create(ctx, wanted, metav1.CreateOptions{}); apierrors.IsAlreadyExists(err) {
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			crd, err := crds.Get(ctx, wanted.Name, metav1.GetOptions{})
			if err != nil || !AddVersion(crd, wanted.Spec.Versions[0]) {
				return err
			}
			_, err = crds.Update(ctx, crd, metav1.UpdateOptions{})
			return err
		})
	}
	if err != nil {
		return exit.Environment.Errorf("adding a CRD for %s: %w", kind.Resource(), err)
	}
	return exit.Environment.Wrap(awaitKinds(ctx, config, []*mco.Kind{kind}))
}
