package render

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	"sigs.k8s.io/yaml"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/memo"
)

// Template is a file, a unit or a drop-in of the base MachineConfigs. It takes
// the place of a built-in one of the same path, or of the same unit and drop-in.
type Template struct {
	// Path is where the file is written. Give either this or unit.
	Path string `json:"path,omitempty"`
	// Mode is the file's mode, by default 0644.
	Mode *int `json:"mode,omitempty"`
	// Unit is the name of a systemd unit, which is enabled.
	Unit string `json:"unit,omitempty"`
	// Dropin makes the contents a drop-in of this name for the unit.
	Dropin string `json:"dropin,omitempty"`

	// Config is the MachineConfig that holds it: 00-ROLE (base),
	// 01-ROLE-container-runtime or 01-ROLE-kubelet. The default is that of the
	// template it replaces, or else base.
	Config string `json:"config,omitempty" jsonschema:"enum=base,enum=container-runtime,enum=kubelet"`
	// Roles limits it to master or worker.
	Roles []string `json:"roles,omitempty" jsonschema:"enum=master,enum=worker"`
	// Platforms limits it to these platforms.
	Platforms []string `json:"platforms,omitempty" jsonschema:"enum=aws,enum=azure,enum=gcp,enum=openstack,enum=vsphere,enum=baremetal,enum=none,enum=nutanix,enum=ibmcloud,enum=powervs,enum=external"`
	// Sides limits it to bootstrap or cluster.
	Sides []Side `json:"sides,omitempty" jsonschema:"enum=bootstrap,enum=cluster"`
	// When is a condition as in a Go template's "if", such as ".spec.proxy". If it
	// is false, nothing is written, not even the template that this one replaces.
	When string `json:"when,omitempty"`

	// Contents is a Go template. It sees .spec (the ControllerConfig's, with the
	// field names of its YAML), .role, .platform, .pullSecret and .release (the
	// values under render.templates). A field of something absent is an error.
	// Beside Go's own functions there are default, fail, has, join, split, indent,
	// trim, lower, toJSON, compactJSON, b64enc, b64dec and dataURL.
	Contents string `json:"contents,omitempty"`
}

const baseConfig = "base"

func templateConfigs() []string { return []string{baseConfig, "container-runtime", "kubelet"} }

type compiledTemplate struct {
	Template
	// source identifies the template in memo keys.
	source         []byte
	when, contents *boundedTemplate
}

// target is what a template writes, and its name in errors.
func (t *Template) target() string {
	return cmp.Or(t.Path, strings.TrimSuffix(t.Unit+"/"+t.Dropin, "/"))
}

func (t *Template) validate() error {
	switch {
	case (t.Path == "") == (t.Unit == ""):
		return errors.New("give either a path or a unit")
	case t.Unit == "" && t.Dropin != "":
		return errors.New("a dropin needs a unit")
	case t.Unit != "" && t.Mode != nil:
		return errors.New("a unit has no mode")
	case t.Path != "" && !strings.HasPrefix(t.Path, "/"):
		return errors.New("the path is not absolute")
	}
	return errors.Join(
		checkChoices("config", []string{t.Config}, templateConfigs()...),
		checkChoices("role", t.Roles, mco.Master, mco.Worker),
		checkChoices("platform", t.Platforms, mco.Platforms()...),
		checkChoices("side", t.Sides, Bootstrap, Cluster))
}

func compile(t Template) (compiledTemplate, error) {
	contents, contentsErr := parseBounded("contents", t.Contents)
	when, whenErr := parseBounded("when", "{{if "+cmp.Or(t.When, "true")+"}}true{{end}}")
	if err := cmp.Or(t.validate(), contentsErr, whenErr); err != nil {
		return compiledTemplate{}, fmt.Errorf("template %q: %w", t.target(), err)
	}
	return compiledTemplate{t, plainJSON(t), when, contents}, nil
}

//go:embed templates/*.yaml
var templateFiles embed.FS

var builtInTemplates = sync.OnceValues(func() ([]compiledTemplate, error) {
	var all []compiledTemplate
	for _, config := range templateConfigs() {
		data, err := templateFiles.ReadFile("templates/" + config + ".yaml")
		if err != nil {
			return nil, err
		}
		var templates []Template
		if err := yaml.UnmarshalStrict(data, &templates); err != nil {
			return nil, err
		}
		for _, t := range templates {
			t.Config = config
			compiled, err := compile(t)
			if err != nil {
				return nil, err
			}
			all = append(all, compiled)
		}
	}
	return all, nil
})

func withBuiltInTemplates(extra []Template) ([]compiledTemplate, error) {
	all, err := builtInTemplates()
	if err != nil {
		return nil, err
	}
	all = slices.Clip(all)
	for _, t := range extra {
		if at := slices.IndexFunc(all, sameTarget(&t)); at >= 0 {
			t.Config = cmp.Or(t.Config, all[at].Config)
		}
		t.Config = cmp.Or(t.Config, baseConfig)
		compiled, err := compile(t)
		if err != nil {
			return nil, err
		}
		all = append(all, compiled)
	}
	return all, nil
}

func sameTarget(t *Template) func(compiledTemplate) bool {
	return func(other compiledTemplate) bool {
		return t.Path == other.Path && t.Unit == other.Unit && t.Dropin == other.Dropin
	}
}

// templatesFor returns the templates that apply, each replacement in the place of its original.
func (r *run) templatesFor(data *templateData) []compiledTemplate {
	var chosen []compiledTemplate
	for _, t := range r.templates {
		if !allows(t.Roles, data.Role) || !allows(t.Platforms, data.Platform) || !allows(t.Sides, r.side) {
			continue
		}
		if at := slices.IndexFunc(chosen, sameTarget(&t.Template)); at >= 0 {
			chosen[at] = t
		} else {
			chosen = append(chosen, t)
		}
	}
	return chosen
}

var expansions = memo.New[ignition.Config](256)

// expand returns what the templates write. The result is shared.
func expand(templates []compiledTemplate, data []byte) (ignition.Config, error) {
	parts := [][]byte{data}
	for _, t := range templates {
		parts = append(parts, t.source)
	}
	return expansions.Get(memo.KeyOf(parts...), func() (config ignition.Config, err error) {
		value, err := templateValue(data)
		if err != nil {
			return config, err
		}
		for _, t := range templates {
			if err := t.addTo(&config, value); err != nil {
				return config, fmt.Errorf("failed to execute template %q: %w", t.target(), err)
			}
		}
		return config, nil
	})
}

func (t *compiledTemplate) addTo(config *ignition.Config, data any) error {
	if wanted, err := t.when.Execute(data, nil); err != nil || len(wanted) == 0 {
		return err
	}
	contents, err := t.contents.Execute(data, nil)
	if err != nil {
		return err
	}
	if t.Path != "" {
		file := ignition.NewFile(t.Path, contents)
		file.Mode = cmp.Or(t.Mode, file.Mode)
		config.Storage.Files = append(config.Storage.Files, file)
		return nil
	}
	at := slices.IndexFunc(config.Systemd.Units, func(unit types.Unit) bool { return unit.Name == t.Unit })
	if at < 0 {
		at = len(config.Systemd.Units)
		config.Systemd.Units = append(config.Systemd.Units, types.Unit{Name: t.Unit})
	}
	if unit := &config.Systemd.Units[at]; t.Dropin != "" {
		unit.Dropins = append(unit.Dropins, types.Dropin{Name: t.Dropin, Contents: new(string(contents))})
	} else {
		unit.Enabled, unit.Contents = new(true), new(string(contents))
	}
	return nil
}

// baseConfigs produces 00-ROLE and the 01-ROLE configs.
func (r *run) baseConfigs() ([]Product, error) {
	pullSecret, err := r.pullSecret()
	if err != nil {
		return nil, err
	}
	var products []Product
	for _, role := range []string{mco.Master, mco.Worker} {
		data := r.templateData(role)
		data.PullSecret = pullSecret
		templates, encoded := r.templatesFor(data), plainJSON(data)
		for _, part := range templateConfigs() {
			own := slices.DeleteFunc(slices.Clone(templates), func(t compiledTemplate) bool { return t.Config != part })
			product, err := r.baseConfig(role, part, own, encoded)
			if err != nil {
				return nil, err
			}
			products = append(products, product)
		}
	}
	return products, nil
}

func (r *run) baseConfig(role, part string, templates []compiledTemplate, data []byte) (Product, error) {
	name := "01-" + role + "-" + part
	if part == baseConfig {
		name = "00-" + role
	}
	expanded, err := expand(templates, data)
	var raw []byte
	if err == nil {
		raw, err = r.encode(expanded)
	}
	if err != nil {
		return Product{}, fmt.Errorf("failed to create MachineConfig %s: %w", name, err)
	}
	config := r.machineConfig(name, role, r.cc, raw)
	config.Spec.OSImageURL = OSImage(&r.profile.Render.Merge, r.cc)
	return Product{Object: config, Log: "Machineconfig " + name + " was updated"}, nil
}

// templateFile returns what the templates write at path, or nil. A custom pool has the worker's.
func (r *run) templateFile(pool, path string) ([]byte, error) {
	role := mco.Worker
	if pool == mco.Master {
		role = mco.Master
	}
	data := r.templateData(role)
	templates := slices.DeleteFunc(r.templatesFor(data), func(t compiledTemplate) bool { return t.Path != path })
	config, err := expand(templates, plainJSON(data))
	if err != nil || len(config.Storage.Files) == 0 {
		return nil, err
	}
	return ignition.Contents(config.Storage.Files[0])
}
