package shim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/ostree"
)

func (s *session) hostname() error {
	if len(s.Args) > 1 {
		return errUnknown
	}
	s.printf("%s\n", s.Name())
	return nil
}

func (s *session) reboot() error {
	if len(s.Args) > 1 {
		return errUnknown
	}
	s.output.Reboot = true
	return nil
}

func (s *session) journalctl() error {
	thisBoot, count := s.flags.BoolP("boot", "b", false, ""), s.flags.UintP("lines", "n", math.MaxUint, "")
	s.flags.Bool("no-pager", false, "")
	if rest, err := s.parse(0); err != nil || len(rest) > 0 {
		return errUnknown
	}
	journal := s.Journal()
	if before, _, found := strings.Cut(journal, " Boot "+s.BootID()); found && *thisBoot {
		journal = journal[strings.LastIndex(before, "\n")+1:]
	}
	s.printf("%s", lastLines(journal, *count))
	return nil
}

// rpm lists the installed packages, or those that match a pattern.
func (s *session) rpm() error {
	if len(s.Args) < 2 || s.Args[1] != "-qa" || slices.ContainsFunc(s.Args[2:], func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		return errUnknown
	}
	packages := s.Booted().Packages
	for _, name := range slices.Concat(ostree.KernelPackages[ostree.DefaultKernel], packages.Layered) {
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }
		if packages.Has(name) && (len(s.Args) == 2 || slices.ContainsFunc(s.Args[2:], matches)) {
			s.printf("%s\n", name)
		}
	}
	return nil
}

func (s *session) systemctl() error {
	only := s.flags.StringSliceP("property", "p", nil, "")
	operands, err := s.parse(1)
	switch {
	case err != nil:
		return err
	case slices.Equal(operands, []string{"reboot"}):
		s.output.Reboot = true
	case len(operands) == 2 && operands[0] == "is-active":
		state := s.unitProperties(unitName(operands[1]))["ActiveState"]
		if s.printf("%s\n", state); state != "active" {
			s.output.Code = 3
		}
	case len(operands) == 2 && operands[0] == "show":
		properties := s.unitProperties(unitName(operands[1]))
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			if len(*only) == 0 || slices.Contains(*only, name) {
				s.printf("%s=%s\n", name, properties[name])
			}
		}
	default:
		return errUnknown
	}
	return nil
}

func (s *session) unitProperties(unit string) map[string]string {
	units := s.Units()
	state := units.State(unit)
	dropIns := slices.Sorted(maps.Keys(s.ReadFolder(path.Join(machine.UnitDir, unit+".d"))))
	properties := map[string]string{
		"Id": unit, "LoadState": "loaded", "ActiveState": "inactive", "UnitFileState": string(state),
		"FragmentPath": units.Path(unit), "DropInPaths": strings.Join(dropIns, " "),
	}
	switch {
	case state == machine.UnitAbsent:
		properties["LoadState"], properties["UnitFileState"] = string(state), ""
		properties["LoadError"] = fmt.Sprintf(`org.freedesktop.systemd1.NoSuchUnit "Unit %s not found."`, unit)
	case state == machine.UnitMasked:
		properties["LoadState"] = string(state)
	case s.Active(unit):
		properties["ActiveState"] = "active"
	}
	return properties
}

// ocPatch patches an object that has no namespace, as the service account of the daemon's pod.
func (s *session) ocPatch(ctx context.Context) error {
	kind, patch := s.flags.String("type", "strategic", ""), s.flags.StringP("patch", "p", "", "")
	operands, err := s.parse(3)
	patchType := map[string]types.PatchType{"json": types.JSONPatchType, "merge": types.MergePatchType, "strategic": types.StrategicMergePatchType}[*kind]
	if err != nil || len(operands) != 3 || operands[0] != "patch" || patchType == "" {
		return errUnknown
	}
	token, mounted := s.ReadFile("/run/secrets/kubernetes.io/serviceaccount/token")
	if !mounted {
		return errors.New("the pod has no service account")
	}
	kubeconfig, _ := s.ReadFile(mco.KubeconfigPath)
	config, err := loopback.Config(kubeconfig.Contents)
	if err != nil {
		return err
	}
	config.BearerToken, config.CertData, config.KeyData, config.Timeout = string(token.Contents), nil, nil, 30*time.Second
	api, err := client.New(config, client.Options{Log: logr.New(log.NullLogSink{})})
	if err != nil {
		return err
	}
	gvk, err := api.RESTMapper().KindFor(schema.ParseGroupResource(operands[1]).WithVersion(""))
	if err != nil {
		return err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(gvk)
	object.SetName(operands[2])
	if err := api.Patch(ctx, object, client.RawPatch(patchType, []byte(*patch))); err != nil {
		return err
	}
	s.printf("%s/%s patched\n", strings.ToLower(gvk.GroupKind().String()), operands[2])
	return nil
}
