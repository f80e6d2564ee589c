package render

import (
	"errors"
	"fmt"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

const (
	crioPath         = "/etc/crio/crio.conf"
	crioDropinPrefix = "/etc/crio/crio.conf.d/01-ctrcfg-"
	storagePath      = "/etc/containers/storage.conf"

	minPidsLimit = 20
	minLogSize   = 8192
)

// containerRuntimeConfigs produces the 99 container runtime configs.
func (r *run) containerRuntimeConfigs() ([]Product, error) {
	return poolInput[*mcfgv1.ContainerRuntimeConfig]{
		subject:  "containerruntime",
		selector: func(c *mcfgv1.ContainerRuntimeConfig) *metav1.LabelSelector { return c.Spec.MachineConfigPoolSelector },
		spec:     r.containerRuntimeSpec,
	}.produce(r)
}

// setting is one key of a TOML file, under two levels of table.
type setting struct {
	path, table, subtable, key string
	value                      any
}

func (r *run) containerRuntimeSpec(input *mcfgv1.ContainerRuntimeConfig, pool *mcfgv1.MachineConfigPool) (spec mcfgv1.MachineConfigSpec, err error) {
	user := input.Spec.ContainerRuntimeConfig
	if err := validateRuntime(user); err != nil {
		return spec, err
	}
	settings := r.runtimeSettings(user)
	var paths []string
	for _, s := range settings {
		paths = append(paths, s.path)
	}
	var files []types.File
	for _, path := range unique(paths) {
		text, err := r.editTOML(pool.Name, path, settings)
		if err != nil {
			return spec, fmt.Errorf("could not update %s: %w", path, err)
		}
		files = append(files, r.runtimeFile(path, text))
	}
	spec.Config.Raw, err = r.encodeFiles(files...)
	return spec, err
}

func validateRuntime(user *mcfgv1.ContainerRuntimeConfiguration) error {
	switch {
	case user == nil:
		return errors.New("containerRuntimeConfig is not set")
	case ptr.Deref(user.PidsLimit, 0) > 0 && *user.PidsLimit < minPidsLimit:
		return fmt.Errorf("invalid PidsLimit %d, cannot be less than %d", *user.PidsLimit, minPidsLimit)
	case user.LogSizeMax != nil && user.LogSizeMax.Value() > 0 && user.LogSizeMax.Value() <= minLogSize:
		return fmt.Errorf("invalid LogSizeMax %q, cannot be less than 8kB", quantityText(user.LogSizeMax))
	case !slices.Contains([]string{"", "fatal", "panic", "error", "warn", "info", "debug", "trace"}, user.LogLevel):
		return fmt.Errorf("invalid LogLevel %q", user.LogLevel)
	case !slices.Contains([]string{"", "runc", "crun"}, string(user.DefaultRuntime)):
		return fmt.Errorf("invalid DefaultRuntime %q", user.DefaultRuntime)
	}
	return nil
}

// quantityText works on a copy, because String caches its result and inputs are shared.
func quantityText(q *resource.Quantity) string { return new(q.DeepCopy()).String() }

func (r *run) runtimeSettings(user *mcfgv1.ContainerRuntimeConfiguration) []setting {
	var settings []setting
	crio := func(dropin, key string, value any) {
		path := crioPath
		if r.profile.Render.Templates.CrioDropins {
			path = crioDropinPrefix + dropin
		}
		settings = append(settings, setting{path, "crio", "runtime", key, value})
	}
	if size := user.OverlaySize; size != nil && !size.IsZero() {
		settings = append(settings, setting{storagePath, "storage", "options", "size", quantityText(size)})
	}
	if user.LogLevel != "" {
		crio("logLevel", "log_level", user.LogLevel)
	}
	if user.PidsLimit != nil {
		crio("pidsLimit", "pids_limit", *user.PidsLimit)
	}
	if size := user.LogSizeMax; size != nil && !size.IsZero() {
		crio("logSizeMax", "log_size_max", size.Value())
	}
	if user.DefaultRuntime != "" {
		crio("defaultRuntime", "default_runtime", string(user.DefaultRuntime))
	}
	return settings
}

// editTOML applies the settings for path to the template of that path, if there is one.
func (r *run) editTOML(pool, path string, settings []setting) ([]byte, error) {
	text, err := r.templateFile(pool, path)
	if err != nil {
		return nil, err
	}
	document := map[string]any{}
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	for _, s := range settings {
		if s.path == path {
			table(table(document, s.table), s.subtable)[s.key] = s.value
		}
	}
	return toml.Marshal(document)
}

func table(parent map[string]any, name string) map[string]any {
	child, ok := parent[name].(map[string]any)
	if !ok {
		child = map[string]any{}
		parent[name] = child
	}
	return child
}
