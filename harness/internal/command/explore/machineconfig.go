package explore

import (
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/mcosim/mcosim/internal/ignition"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// contents is what a MachineConfig holds. The strings are variations: two configs
// with different ones disagree about the same file, unit or user.
type contents struct {
	file, unit, sshKey string
	args               []string
}

func (g *generator) contents() contents {
	var c contents
	variation := func(percent int) string {
		if g.chance(percent) {
			return pick(g, "a", "b")
		}
		return ""
	}
	if slices.Contains(g.profile.Render.Merge.Fields, release.FieldKernelArguments) && g.chance(60) {
		c.args = pick(g, []string{"audit=1"}, []string{"nosmt"}, []string{"audit=1", "nosmt"},
			[]string{"hugepagesz=1G", "hugepages=4", "hugepagesz=2M", "hugepages=512"})
	}
	c.file, c.unit, c.sshKey = variation(35), variation(15), variation(15)
	if len(c.split()) == 0 {
		c.file = "a"
	}
	return c
}

// split returns each thing in c alone.
func (c contents) split() []contents {
	parts := []contents{{file: c.file}, {unit: c.unit}, {sshKey: c.sshKey}, {args: c.args}}
	return slices.DeleteFunc(parts, func(part contents) bool { return part.file+part.unit+part.sshKey == "" && part.args == nil })
}

// smaller returns what is worth trying in place of c.
func (c contents) smaller() []contents {
	if parts := c.split(); len(parts) > 1 {
		return parts
	}
	if plain := []string{"audit=1"}; c.args != nil && !slices.Equal(c.args, plain) {
		return []contents{{args: plain}}
	}
	return nil
}

func (g *generator) machineConfig(pool, suffix string, c contents) input {
	var config ignition.Config
	var features []string
	if c.file != "" {
		features = append(features, "a file")
		config.Storage.Files = []types.File{ignition.NewFile("/etc/example.conf", []byte(c.file))}
	}
	if c.unit != "" {
		features = append(features, "a unit")
		config.Systemd.Units = []types.Unit{{Name: "example.service", Contents: new("[Service]\nExecStart=/bin/echo " + c.unit + "\n")}}
	}
	if c.sshKey != "" {
		features = append(features, "an SSH key")
		key := types.SSHAuthorizedKey("ssh-ed25519 EXAMPLE " + suffix + c.sshKey + "@example.com")
		config.Passwd.Users = []types.PasswdUser{{Name: "core", SSHAuthorizedKeys: []types.SSHAuthorizedKey{key}}}
	}
	if c.args != nil {
		features = append(features, "kernel arguments")
	}
	encoded, err := ignition.Encode(config, g.profile.Installer.IgnitionVersion)
	utilruntime.Must(err)

	object := &mcfgv1.MachineConfig{ObjectMeta: named("50-" + pool + "-" + suffix), Spec: mcfgv1.MachineConfigSpec{Config: raw(encoded), KernelArguments: c.args}}
	object.Labels = map[string]string{mco.RoleLabel: pool}
	in := input{Object: object, feature: strings.Join(features, ", ")}
	in.detail = strings.Join(append([]string{in.feature}, c.args...), " ")
	for _, part := range c.smaller() {
		in.parts = append(in.parts, g.machineConfig(pool, suffix, part))
	}
	return in
}

func raw(data []byte) runtime.RawExtension { return runtime.RawExtension{Raw: data} }
