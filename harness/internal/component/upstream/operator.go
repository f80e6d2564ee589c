package upstream

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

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
	if from.payload, err = loadPayload(from.Path); err == nil && from.payload.files == nil {
		set.Notes = append(set.Notes, "the folder has no install/, so the operator's own arguments and role are not tested")
	}
	return err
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
	if err := errors.Join(w.write(flattened(host.Files)...), w.write(files...), w.reachRegistry(o.from.registry, host.RegistrySigner, inputs.Inputs)); err != nil {
		return err
	}
	cmd, err := w.command(ctx, o.build, mco.Container{Args: args, Env: w.versionEnv})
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
	if err == nil {
		host.Pod, err = readPod(w.path(outputDir + "/bootstrap/machineconfigoperator-bootstrap-pod.yaml"))
	}
	if err != nil {
		return component.Crashed("`%s bootstrap` succeeded, but its output cannot be read: %v", o.build.binary, err)
	}
	for _, file := range written {
		host.Files = append(host.Files, manifest.File{Name: "mco-bootstrap/bootstrap/manifests/" + file.Name, Data: file.Data})
	}
	return handOverKubeCA(w, host, entry(inputs.Inputs, mco.InstallerKubeCA, mco.BundleKey))
}

func readPod(file string) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	data, err := os.ReadFile(file)
	return pod, cmp.Or(err, yaml.Unmarshal(data, pod))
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
	pass("image-references", string(registry.ImageReferences(o.from.payload.images(objects))))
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
