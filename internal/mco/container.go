package mco

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TokenSeconds is the life of a pod's token. It is a year, since nothing here renews one.
const TokenSeconds int64 = 365 * 24 * 3600

// Container is how a kubelet would start one of a pod's programs.
type Container struct {
	// Command is empty for the image's entry point.
	Command   string
	Args, Env []string
	// Mounts has the volumes by their paths in the container.
	Mounts map[string]corev1.VolumeSource
}

// PodOf returns a DaemonSet's pod for a node.
func PodOf(set *appsv1.DaemonSet, node string) *corev1.Pod {
	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name, pod.Spec.NodeName = set.Namespace, set.Name+"-"+node, node
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))}
	return pod
}

// ContainerIn returns the container of this name, which may be an init container.
func ContainerIn(pod *corev1.Pod, name string) (Container, error) {
	all := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	i := slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == name })
	if i < 0 {
		return Container{}, fmt.Errorf("the pod has no container %s", name)
	}
	spec, c := all[i], Container{Mounts: map[string]corev1.VolumeSource{}}
	fields := map[string]string{"metadata.name": pod.Name, "metadata.namespace": pod.Namespace, "spec.nodeName": pod.Spec.NodeName}
	var references []string
	for _, variable := range spec.Env {
		if from := variable.ValueFrom; from != nil {
			var known bool
			if from.FieldRef != nil {
				variable.Value, known = fields[from.FieldRef.FieldPath]
			}
			if !known {
				return c, fmt.Errorf("mcosim cannot fill in the variable %s of the container %s", variable.Name, name)
			}
		}
		c.Env, references = append(c.Env, variable.Name+"="+variable.Value), append(references, "$("+variable.Name+")", variable.Value)
	}
	for _, word := range slices.Concat(spec.Command, spec.Args) {
		c.Args = append(c.Args, strings.NewReplacer(references...).Replace(word))
	}
	if len(spec.Command) > 0 {
		c.Command, c.Args = c.Args[0], c.Args[1:]
	}
	for _, mount := range spec.VolumeMounts {
		for _, volume := range pod.Spec.Volumes {
			if volume.Name == mount.Name {
				c.Mounts[mount.MountPath] = volume.VolumeSource
			}
		}
	}
	return c, nil
}
