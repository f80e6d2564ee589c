// Package scenario is the scenario file format: its types, a strict reader
// that reports every mistake with its line, and the cases that a file stands for.
//
// The comments on the types' fields are the format's reference: the JSON Schema
// and the reference page are generated from them.
package scenario

import (
	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/render"
)

// The header of every scenario file.
const (
	APIVersion = "mcosim/v1"
	Kind       = "Scenario"
)

// What a case can require.
const (
	RequiresKind = "kind"
	RequiresMCO  = "mco"
)

// Scenario is one bug, or one story, with its variants.
type Scenario struct {
	Position
	// APIVersion is the version of this format.
	APIVersion string `json:"apiVersion" jsonschema:"required,enum=mcosim/v1"`
	// Kind is always Scenario.
	Kind string `json:"kind" jsonschema:"required,enum=Scenario"`
	// Name is what `mcosim run` calls it: lower-case letters, digits and dashes.
	Name string `json:"name" jsonschema:"required"`
	// Summary says in one sentence what goes wrong.
	Summary string `json:"summary,omitempty"`
	// Mechanism is the family of bugs that this one belongs to.
	Mechanism string `json:"mechanism,omitempty"`
	// Components are where the fault lay: programs of the Machine Config Operator,
	// or `outside` for the installer, the OS or another operator.
	Components []string `json:"components,omitempty" jsonschema:"enum=operator,enum=controller,enum=server,enum=daemon,enum=outside"`
	// Cause says why it goes wrong.
	Cause string `json:"cause,omitempty"`
	// Fix says what upstream did about it.
	Fix string `json:"fix,omitempty"`
	// Open says that upstream has no fix yet, so there is no `fixed` variant.
	Open bool `json:"open,omitempty"`
	// Sources are links to the report and the fix.
	Sources []string `json:"sources,omitempty"`
	// ProvedOn is the upstream commit on which the scenario was seen to pass, and to fail once the fix was undone.
	ProvedOn string `json:"provedOn,omitempty"`

	Setup

	// Variants are the cases to run, by name. `bug` shows the failure. `fixed` has the same
	// inputs and must not drift. `gate` takes the place of `fixed` in `mcosim gate`.
	Variants map[string]Variant `json:"variants" jsonschema:"required"`

	text string
}

// Text returns the file that the scenario was read from, in UTF-8 and unmasked.
func (s *Scenario) Text() string { return s.text }

// Variant is a scenario's setup with some changes, and what must come of it.
// Its `values` and `install.config` are merged into the scenario's; any other
// field that it sets replaces the scenario's.
type Variant struct {
	Position
	// Summary says what sets this variant apart.
	Summary string `json:"summary,omitempty"`

	Setup

	// Then is further steps, after `steps`.
	Then []Step `json:"then,omitempty"`
	// Expect is what must hold at the end.
	Expect []Expectation `json:"expect,omitempty"`
}

// Size is how many machines an install has.
type Size struct {
	// Masters is the size of the control plane. With one master, no node is drained.
	Masters int `json:"masters" jsonschema:"required,minimum=1"`
	// Workers may be 0.
	Workers int `json:"workers" jsonschema:"required,minimum=0"`
}

// Setup is the inputs of a run.
type Setup struct {
	// Release is the OpenShift minor version whose profile applies.
	Release string `json:"release,omitempty"`
	// Since is the first release in which the case makes sense. A real build of an earlier release skips it.
	Since string `json:"since,omitempty"`
	// Until is the last release in which the case makes sense. A real build of a later release skips it.
	Until string `json:"until,omitempty"`
	// Values overrides release values, to express a pre-release build or a
	// single fix. Maps are merged and lists replaced.
	Values Overrides[release.Profile] `json:"values,omitempty"`
	// Platform is the one to run on when none is asked for. The default is the
	// first of `platforms`.
	Platform string `json:"platform,omitempty"`
	// Platforms are those on which the case applies. The default is all.
	Platforms []string `json:"platforms,omitzero"`
	// Requires names what the case is skipped without: the `kind` backend, or `mco` for a real build.
	Requires string `json:"requires,omitempty" jsonschema:"enum=kind,enum=mco"`
	// Smallest is the smallest cluster in which the case still tests the same. A real build plays that
	// cluster, since each node costs it time. The model plays the one of `install.config`.
	Smallest *Size `json:"smallest,omitempty"`
	// BootImage is what machines first boot from. The default is the release's
	// own; an upgrade does not change it.
	BootImage *BootImage `json:"bootImage,omitempty"`
	// Templates are added to the template producer's, on both sides.
	Templates []render.Template `json:"templates,omitzero"`
	// Producers are added to the release's own.
	Producers []render.CustomProducer `json:"producers,omitzero"`
	// Install is day 0.
	Install Install `json:"install,omitzero"`
	// Steps are day 2: they run in order once the install has settled.
	Steps []Step `json:"steps,omitzero"`
}

// BootImage is a boot image profile.
type BootImage struct {
	// Release is the one that shipped the image. The default is the installed one.
	Release string `json:"release,omitempty"`
	// Values overrides the image's values.
	Values Overrides[release.BootImage] `json:"values,omitempty"`
}

// Install is what the installer is given, and what becomes of it on each side.
type Install struct {
	// Config is merged into a sample install-config: cluster demo.example.com,
	// three masters, three workers.
	Config Raw `json:"config,omitempty"`
	// Manifests are day-0 objects, each in a file of its own. One replaces the
	// installer's object of the same kind and name.
	Manifests []Object `json:"manifests,omitzero"`
	// Files are day-0 objects by file name, such as `openshift/99_extra.yaml`,
	// for when the name or the sharing of a file matters.
	Files map[string][]Object `json:"files,omitzero"`
	// Bootstrap changes what the bootstrap host alone sees.
	Bootstrap *View `json:"bootstrap,omitempty"`
	// Cluster changes what the cluster alone gets.
	Cluster *View `json:"cluster,omitempty"`
	// EarlyWorkers powers the workers on with the masters, while the bootstrap
	// server still answers.
	EarlyWorkers *bool `json:"earlyWorkers,omitempty"`
	// RegistrySigner is the CA behind the certificate of the registry that has the release's images. The default is `public`,
	// which every program trusts. `root-ca` is the config server's CA, and `user-ca-bundle` is a CA that mcosim adds
	// to `additionalTrustBundle`. Nothing trusts `unknown`. Only a real build with OS streams asks the registry.
	RegistrySigner string `json:"registrySigner,omitempty" jsonschema:"enum=public,enum=root-ca,enum=user-ca-bundle,enum=unknown"`
	// Steps run before any machine or controller does, with no waiting between
	// them. Holds, faults and steps with `at` go here to catch the install.
	Steps []Step `json:"steps,omitzero"`
}

// View is one side's departure from what the installer made.
type View struct {
	Position
	// Hide removes objects.
	Hide []Reference `json:"hide,omitempty"`
	// Apply adds or replaces objects.
	Apply []Object `json:"apply,omitempty"`
	// Patch changes objects.
	Patch []Patch `json:"patch,omitempty"`
}
