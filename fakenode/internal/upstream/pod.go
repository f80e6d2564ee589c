package upstream

import (
	"cmp"
	"context"
	"fmt"
	"path"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
)

// invocation is one command line of the daemon, and what it starts with.
type invocation struct {
	mco.Container
	// onHost runs it on the disk, and not in a container.
	onHost bool
	// account has the files of the pod's service account, and kubeconfig is the kubelet's.
	account    map[string][]byte
	kubeconfig []byte
}

// podInvocation plays the kubelet: it makes the DaemonSet's pod for this node, and gets a token for it.
// The model's DaemonSet has neither arguments nor an account, so there the daemon keeps the node's own rights.
func (p *Process) podInvocation(ctx context.Context) (i invocation, err error) {
	served, _ := p.machine.ReadFile(mco.KubeconfigPath)
	config, err := loopback.Config(served.Contents)
	set := &appsv1.DaemonSet{}
	if err = cmp.Or(err, p.api.Get(ctx, client.ObjectKey{Namespace: mco.Namespace, Name: mco.DaemonName}, set)); err != nil {
		return i, err
	}
	i.kubeconfig = served.Contents
	i.account = map[string][]byte{"token": []byte(config.BearerToken), "ca.crt": config.CAData, "namespace": []byte(mco.Namespace)}
	if p.args != nil {
		i.Args, i.Env = p.args, []string{"NODE_NAME=" + p.machine.Name()}
		return i, nil
	}

	pod := mco.PodOf(set, p.machine.Name())
	if i.Container, err = mco.ContainerIn(pod, mco.DaemonName); err != nil {
		return i, err
	}
	if disk := i.Mounts[machine.RootMount].HostPath; disk == nil || path.Clean(disk.Path) != "/" {
		return i, fmt.Errorf("the pod does not mount the host at %s", machine.RootMount)
	}
	if i.account["token"], err = tokenFor(ctx, config, pod); err != nil {
		return i, err
	}
	i.kubeconfig, err = loopback.WithUser(served.Contents, func(user *clientcmdapi.AuthInfo) {
		user.Impersonate, user.ImpersonateGroups = "system:node:"+p.machine.Name(), []string{"system:nodes"}
	})
	return i, err
}

// tokenFor creates the pod if need be. A token that is bound to it names its node, which admission policies check.
func tokenFor(ctx context.Context, config *rest.Config, pod *corev1.Pod) ([]byte, error) {
	api, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	if _, err := api.Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(mco.TokenSeconds), BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name},
	}}
	token, err := api.ServiceAccounts(pod.Namespace).CreateToken(ctx, cmp.Or(pod.Spec.ServiceAccountName, "default"), request, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	return []byte(token.Status.Token), nil
}
