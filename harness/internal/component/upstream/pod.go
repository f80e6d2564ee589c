package upstream

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

// This file plays the kubelet for a program that has a Deployment or a DaemonSet.

// containerOf returns how a pod starts the build's binary.
func (b *build) containerOf(pod *corev1.Pod) (mco.Container, error) {
	name := binaryName(b.name)
	c, err := mco.ContainerIn(pod, name)
	if err != nil {
		return c, component.Crashed("%s cannot start: %v", name, err)
	}
	if c.Command != "" && c.Command != name && c.Command != "/usr/bin/"+name {
		return c, component.Crashed("%s cannot start: its pod runs %s", name, c.Command)
	}
	return c, nil
}

// followWorkload keeps track of the program's Deployment or DaemonSet, which must exist by now.
func (p *program) followWorkload(ctx context.Context, resource string, workload runtime.Object) error {
	name, apps := binaryName(p.build.name), p.api.AppsV1().RESTClient()
	if err := apps.Get().Namespace(mco.Namespace).Resource(resource).Name(name).Do(ctx).Into(workload); apierrors.IsNotFound(err) {
		return component.Crashed("the build has not deployed its %s: %v", p.build.name, err)
	} else if err != nil {
		return err
	}
	note := func(workload any) {
		switch workload := workload.(type) {
		case *appsv1.Deployment:
			p.wanted.Store(&workload.Spec.Template)
		case *appsv1.DaemonSet:
			p.wanted.Store(&workload.Spec.Template)
		}
	}
	note(workload)
	p.onChange(resource, workload, fields.OneTermEqualSelector("metadata.name", name), func(_ context.Context, changed any) { note(changed) })
	return nil
}

// onChange calls handle for each new or changed workload, until the program is stopped.
func (p *program) onChange(resource string, example runtime.Object, selector fields.Selector, handle func(ctx context.Context, changed any)) {
	ctx, cancel := context.WithCancel(context.Background())
	_, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ListerWatcher: toolscache.NewListWatchFromClient(p.api.AppsV1().RESTClient(), resource, mco.Namespace, selector),
		ObjectType:    example,
		Handler: toolscache.ResourceEventHandlerFuncs{
			AddFunc: func(added any) { handle(ctx, added) }, UpdateFunc: func(_, after any) { handle(ctx, after) },
		},
	})
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(ctx) })
	p.stops = slices.Insert(p.stops, 0, func() { cancel(); running.Wait() })
}

// enterPod gives the workspace the volumes and the service account of the wanted pod, and returns the program's container.
func (p *program) enterPod(ctx context.Context) (mco.Container, error) {
	p.pod = p.wanted.Load()
	name := binaryName(p.build.name)
	c, err := p.build.containerOf(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: mco.Namespace, Name: name}, Spec: p.pod.Spec})
	if err != nil {
		return c, err
	}
	for mountPath, volume := range c.Mounts {
		if err := p.mount(mountPath, volume); err != nil {
			return c, err
		}
		if !p.isolated {
			replaceIn(c.Args, "="+mountPath, "=."+mountPath)
		}
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(mco.TokenSeconds)}}
	account := cmp.Or(p.pod.Spec.ServiceAccountName, "default")
	token, err := p.api.CoreV1().ServiceAccounts(mco.Namespace).CreateToken(ctx, account, request, metav1.CreateOptions{})
	if apierrors.IsNotFound(err) {
		return c, component.Crashed("%s cannot start: %v", name, err)
	} else if err != nil {
		return c, err
	}
	return c, p.actAs(func(user *clientcmdapi.AuthInfo) { *user = clientcmdapi.AuthInfo{Token: token.Status.Token} })
}

// actAs writes the program's kubeconfig, with the administrator changed by edit.
func (p *program) actAs(edit func(*clientcmdapi.AuthInfo)) error {
	kubeconfig, err := loopback.WithUser(p.admin, edit)
	if err != nil {
		return err
	}
	return p.write(manifest.File{Name: kubeconfigFile, Data: kubeconfig})
}

func (p *program) mount(mountPath string, volume corev1.VolumeSource) error {
	var name string
	switch {
	case volume.ConfigMap != nil:
		name = volume.ConfigMap.Name
	case volume.Secret != nil:
		name = volume.Secret.SecretName
	default:
		return os.MkdirAll(p.path(mountPath), 0o700)
	}
	if p.volumes[name] == nil {
		return component.Crashed("%s cannot start: it mounts %s at %s, and mcosim has only %s",
			binaryName(p.build.name), name, mountPath, strings.Join(slices.Sorted(maps.Keys(p.volumes)), ", "))
	}
	return p.writeVolume(mountPath, p.volumes[name])
}

func (p *program) writeVolume(mountPath string, files map[string]string) (err error) {
	for key, contents := range files {
		err = errors.Join(err, p.write(manifest.File{Name: path.Join(mountPath, key), Data: []byte(contents)}))
	}
	return err
}

func replaceIn(args []string, old, replacement string) {
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], old, replacement)
	}
}

// bootstrapContainer returns the build's container in the bootstrap pod.
// folders has the workspace's stand-in for each folder of the bootstrap host.
func (b *build) bootstrapContainer(pod *corev1.Pod, folders map[string]string) (mco.Container, error) {
	c, err := b.containerOf(pod)
	for mountPath, volume := range c.Mounts {
		if volume.HostPath != nil && folders[volume.HostPath.Path] != "" {
			replaceIn(c.Args, "="+mountPath, "="+folders[volume.HostPath.Path])
		}
	}
	return c, err
}
