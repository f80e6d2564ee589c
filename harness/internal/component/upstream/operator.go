package upstream

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/harness/internal/component"
	"github.com/mcosim/mcosim/harness/internal/infra/registry"
	"github.com/mcosim/mcosim/harness/internal/infra/sandbox"
	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

// operator is a real machine-config-operator.
type operator struct {
	from  *folder
	build *build
}

func openOperator(ctx context.Context, from *folder, set *component.Set) error {
	switch {
	case from.OnKind:
		return exit.Environment.Errorf("it would start real pods on kind's node; use --backend envtest")
	case from.BootstrapBinary != "":
		return exit.Environment.Errorf("--mco-bootstrap gives the bootstrap host a controller alone")
	case from.registry != nil:
		if err := sandbox.Check(ctx); err != nil {
			return err
		}
	}
	b, err := examineProgram(ctx, component.OperatorName, from.binaries[component.OperatorName])
	switch {
	case err != nil:
		return err
	case !strings.Contains(b.bootstrapHelp, "--image-references"):
		return exit.Environment.Errorf("it is older than 4.12, and so too old for this API server and payload")
	case from.controller != nil && b.String() != from.controller.String():
		return exit.BadInput.Errorf("the operator is %s and the controller %s; they work together only if they are of one build", b, from.controller)
	}
	set.Operator = &operator{from, b}
	return nil
}

func (o *operator) Describe() component.Description {
	version := component.Version{Name: o.build.version, Commit: o.build.commit}
	return component.Description{
		Build:   o.from.describe(o.build.String()),
		Release: o.from.release,
		Owns: []string{
			"inputs.kubeCA", "inputs.ipv6Primary", "inputs.generatedCloudConfig", "inputs.registryCAs",
			"render.pools", "operator.sync", "operator.status", "operator.messages",
		},
		Needs:     component.Needs{Workloads: true, Kinds: watchedKinds},
		Bootstrap: version, Cluster: version,
	}
}

// payloadImages gives, for each of the operator's images, its tag in a payload,
// its key in images.json, and its key in the model's table, which a scenario can patch.
var payloadImages = []struct{ tag, jsonKey, tableKey string }{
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

// imagesOf returns the payload's images by tag, and as the operator's images.json has them.
func imagesOf(objects mco.Objects) (byTag, byKey map[string]string) {
	byTag, byKey = map[string]string{}, map[string]string{}
	for _, image := range payloadImages {
		name := entry(objects, mco.Images, image.tableKey)
		name = cmp.Or(name, registry.Host+"/ocp/"+image.tag+":latest")
		byTag[image.tag], byKey[image.jsonKey] = name, name
	}
	byTag["rhel-coreos"] = entry(objects, mco.OSImage, mco.BaseOSImageKey)
	byTag["rhel-coreos-extensions"] = entry(objects, mco.OSImage, mco.ExtensionsImageKey)
	return byTag, byKey
}

// entry returns one value of a ConfigMap, or "".
func entry(objects mco.Objects, name mco.ConfigMap, key string) string {
	return string(mco.ConfigMapValue(name.In(objects), key))
}

// Bootstrap calls the operator as the bootstrap host's script does.
func (o *operator) Bootstrap(ctx context.Context, host *component.BootstrapHost) error {
	inputs, err := inputsOf(host.Files)
	if err != nil {
		return component.Refuse(err)
	}
	w, err := newWorkspace(host.Profile, o.from.registry != nil)
	if err != nil {
		return err
	}
	defer w.Close()
	files, args := o.bootstrapArguments(host, inputs.Inputs)
	if err := errors.Join(w.write(flattened(host.Files)...), w.write(files...), w.reachRegistry(o.from.registry, inputs.Inputs)); err != nil {
		return err
	}
	cmd, err := w.command(ctx, o.build, args...)
	if err != nil {
		return err
	}
	log, err := o.build.runBootstrap(ctx, cmd, "error rendering bootstrap manifests: ")
	for _, line := range log {
		host.Logger(record.ActorBootstrap)("%s", line)
	}
	if err != nil {
		return err
	}
	written, err := w.read(outputDir + "/bootstrap/manifests")
	if err != nil {
		return component.Crashed("`%s bootstrap` succeeded, but its output cannot be read: %v", o.build.binary, err)
	}
	for _, file := range written {
		host.Files = append(host.Files, manifest.File{Name: "mco-bootstrap/bootstrap/manifests/" + file.Name, Data: file.Data})
	}
	return handOverKubeCA(w, host, entry(inputs.Inputs, mco.InstallerKubeCA, mco.BundleKey))
}

// handOverKubeCA gives the cluster the operator's own copy of the kube CA
// bundle in place of the model's, unless the scenario has changed that one.
func handOverKubeCA(w *workspace, host *component.BootstrapHost, installers string) error {
	models := mco.BootstrapKubeCA.In(host.Cluster)
	if models == nil || models.Data[mco.BundleKey] != installers {
		return nil
	}
	host.Cluster = slices.DeleteFunc(host.Cluster, func(object client.Object) bool { return object == models })
	files, err := w.read(outputDir + "/manifests")
	written, invalid := inputsOf(files)
	if err = cmp.Or(err, invalid); err != nil {
		return component.Crashed("the operator's bootstrap succeeded, but its output cannot be read: %v", err)
	}
	if own := mco.BootstrapKubeCA.In(written.Inputs); own != nil {
		host.Cluster = append(host.Cluster, own)
	}
	return nil
}

// bootstrapArguments returns the command line, and the files that the installer keeps outside manifests/.
func (o *operator) bootstrapArguments(host *component.BootstrapHost, objects mco.Objects) (files []manifest.File, args []string) {
	args = []string{"bootstrap", "--dest-dir", outputDir}
	for _, input := range [][2]string{
		{"--config-file", "cluster-config.yaml"},
		{"--pull-secret", mco.PullSecretFile},
		{"--infra-config-file", mco.InfrastructureFile},
		{"--network-config-file", mco.NetworkFile},
		{"--dns-config-file", mco.DNSFile},
		{"--proxy-config-file", mco.ProxyFile},
		{"--additional-trust-bundle-config-file", mco.TrustBundleFile},
	} {
		args = append(args, input[0], path.Join(manifestDir, path.Base(input[1])))
	}
	pass := func(flag, contents string) {
		if contents != "" {
			files = append(files, manifest.File{Name: "assets/" + flag, Data: []byte(contents)})
			args = append(args, "--"+flag, "assets/"+flag)
		}
	}
	images, _ := imagesOf(objects)
	pass("image-references", string(registry.ImageReferences(images)))
	pass("root-ca", entry(objects, mco.RootCA, mco.RootCAKey))
	pass("kube-ca", entry(objects, mco.InstallerKubeCA, mco.BundleKey))
	if cloud := generatedCloudConfig(objects); cloud != nil {
		data, _ := manifest.Encode(cloud) // a ConfigMap always encodes
		pass("cloud-config-file", string(data))
		pass("cloud-provider-ca-file", cloud.Data[mco.CloudCAKey])
	}
	if version := mco.Find[*configv1.ClusterVersion](objects, "version"); version != nil {
		args = append(args, "--release-image", version.Status.Desired.Image)
	}
	if strings.Contains(o.build.bootstrapHelp, "--payload-version") {
		args = append(args, "--payload-version", host.Profile.Payload.Version)
	}
	return files, args
}
