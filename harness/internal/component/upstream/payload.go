package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	configv1 "github.com/openshift/api/config/v1"
	imagev1 "github.com/openshift/api/image/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/registry"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

// payloadFolders are where a checkout and an image keep what the build adds to a release.
var payloadFolders = []string{"install", "manifests"}

// placeholderVersion is what the making of a release replaces with its version.
const placeholderVersion = "0.0.1-snapshot"

// payload is the build's part of a release. It is empty if the folder has only programs.
type payload struct {
	// placeholders has, by tag, the name that stands for each image in files.
	placeholders map[string]string
	files        []manifest.File
}

func loadPayload(folder string) (p payload, err error) {
	lists := foundIn(folder, payloadFolders, "image-references")
	if len(lists) == 0 {
		return p, nil
	}
	var stream imagev1.ImageStream
	if data, err := os.ReadFile(lists[0]); err != nil || yaml.Unmarshal(data, &stream) != nil {
		return p, exit.BadInput.Errorf("%s is not an ImageStream", lists[0])
	}
	p.placeholders = map[string]string{}
	for _, tag := range stream.Spec.Tags {
		if tag.From != nil {
			p.placeholders[tag.Name] = tag.From.Name
		}
	}
	dir := filepath.Dir(lists[0])
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); manifest.HasExtension(name) && !strings.HasSuffix(name, ".crd.yaml") {
			file, failure := manifest.ReadFile(filepath.Join(dir, name))
			p.files, err = append(p.files, file), errors.Join(err, failure)
		}
	}
	return p, exit.BadInput.Wrap(err)
}

// modelImages gives, for the images that the model knows too, the tag in a payload,
// the key in images.json, and the key in the model's table, which a scenario can patch.
var modelImages = []struct{ tag, jsonKey, tableKey string }{
	{"machine-config-operator", "machineConfigOperator", "machineConfigOperator"},
	{"pod", "infraImage", "infraImageKey"},
	{"keepalived-ipfailover", "keepalivedImage", "keepalivedImage"},
	{"coredns", "corednsImage", "corednsImage"},
	{"haproxy-router", "haproxyImage", "haproxyImage"},
	{"baremetal-runtimecfg", "baremetalRuntimeCfgImage", "baremetalRuntimeCfgImage"},
	{"kube-rbac-proxy", "kubeRbacProxy", "kubeRbacProxyImage"},
	{"oauth-proxy", "oauthProxy", "oauthProxy"},
	{"docker-registry", "dockerRegistryImage", "dockerRegistryImage"},
}

// images returns the release's images by tag: the model's, and all others that the build lists.
func (p payload) images(objects mco.Objects) map[string]string {
	images := map[string]string{}
	for tag := range p.placeholders {
		images[tag] = ""
	}
	for _, image := range modelImages {
		images[image.tag] = entry(objects, mco.Images, image.tableKey)
	}
	images["rhel-coreos"] = entry(objects, mco.OSImage, mco.BaseOSImageKey)
	images["rhel-coreos-extensions"] = entry(objects, mco.OSImage, mco.ExtensionsImageKey)
	for tag, name := range images {
		images[tag] = cmp.Or(name, registry.Host+"/ocp/"+tag+":latest")
	}
	return images
}

// imagesJSON is the operator's list of images, for a folder that lacks its own.
func imagesJSON(version string, images map[string]string) ([]byte, error) {
	list := map[string]string{"releaseVersion": version}
	for _, image := range modelImages {
		list[image.jsonKey] = images[image.tag]
	}
	return json.Marshal(list)
}

// objects returns what the cluster-version operator would apply, of the kinds that the operator needs to start.
func (p payload) objects(version string, images map[string]string) (objects []client.Object, err error) {
	// One placeholder may begin with another, so the longest go first.
	tags := slices.SortedFunc(maps.Keys(p.placeholders), func(a, b string) int { return len(p.placeholders[b]) - len(p.placeholders[a]) })
	pairs := []string{placeholderVersion, version}
	for _, tag := range tags {
		pairs = append(pairs, p.placeholders[tag], images[tag])
	}
	for _, file := range p.files {
		documents, err := manifest.Parse(manifest.File{Name: file.Name, Data: []byte(strings.NewReplacer(pairs...).Replace(string(file.Data)))})
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			empty, _ := scheme.Scheme.New(document.GVK)
			switch empty.(type) {
			case *corev1.ServiceAccount, *corev1.ConfigMap, *appsv1.Deployment,
				*rbacv1.Role, *rbacv1.RoleBinding, *rbacv1.ClusterRole, *rbacv1.ClusterRoleBinding:
				object, _ := empty.(client.Object)
				if err := document.Decode(object); err != nil {
					return nil, err
				}
				if inPayload(object, configv1.Default) {
					objects = append(objects, object)
				}
			}
		}
	}
	return objects, nil
}

// applyPayload plays the cluster-version operator. The ConfigMaps become volumes, since the model has its own of those names.
func (o *operatorProcess) applyPayload(ctx context.Context, images map[string]string) error {
	objects, err := o.from.payload.objects(o.version, images)
	if err != nil {
		return err
	}
	api, err := client.New(o.config, client.Options{HTTPClient: o.connection, Log: logr.New(log.NullLogSink{})})
	if err != nil {
		return err
	}
	for _, object := range objects {
		if configMap, ok := object.(*corev1.ConfigMap); ok {
			o.volumes[configMap.Name] = configMap.Data
			continue
		}
		if err = api.Create(ctx, object); apierrors.IsAlreadyExists(err) {
			err = api.Update(ctx, object)
		}
		if apierrors.IsInvalid(err) {
			return component.Crashed("the build's payload cannot be applied: %v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
