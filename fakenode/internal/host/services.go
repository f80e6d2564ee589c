package host

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/mcosim/mcosim/internal/machine"
)

// No service runs. The host only keeps track of what each would have read.

// serviceInputs are the files and folders that a service reads when it starts or reloads, and at no other time.
var serviceInputs = map[string][]string{
	machine.CrioUnit: {
		"/etc/crio", "/etc/containers/registries.conf", "/etc/containers/registries.d", "/etc/containers/policy.json",
		"/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt",
	},
	machine.CATrustUnit: {"/etc/pki/ca-trust/source/anchors"},
	"kubelet.service":   {"/etc/kubernetes/kubelet.conf"},
}

// ControlService is systemctl with one of the verbs reload, restart, start and stop.
func (h *Host) ControlService(verb, unit string) error {
	if state := h.Units().State(unit); state == machine.UnitAbsent || state == machine.UnitMasked {
		return fmt.Errorf("Failed to %s %s: Unit %[2]s is %s", verb, unit, state) //nolint:staticcheck // systemd's words
	}
	service := h.state.Services[unit]
	switch {
	case verb == "stop":
		service.Stopped = true
	case verb == "reload" && service.Stopped:
		return fmt.Errorf("%s is not active, cannot reload", unit)
	case verb == "reload":
		service.Reloads++
		h.loadInputs(unit)
	case verb == "restart" || service.Stopped:
		service.Restarts, service.Stopped = service.Restarts+1, false
		h.loadInputs(unit)
	}
	h.state.Services[unit] = service
	h.saveState()
	return nil
}

// UpdateCATrust is update-ca-trust, which is all that its unit runs.
func (h *Host) UpdateCATrust() { h.loadInputs(machine.CATrustUnit) }

func (h *Host) loadInputs(unit string) { h.loaded[unit] = h.disk.readAll(serviceInputs[unit]...) }

// startServices is the part of a boot in which every service reads its files.
func (h *Host) startServices() {
	for unit := range serviceInputs {
		h.loadInputs(unit)
	}
	for unit, service := range h.state.Services {
		service.Stopped = false
		h.state.Services[unit] = service
	}
}

// services adds to each service's record the files that have changed since it read them.
func (h *Host) services() map[string]machine.Service {
	services := maps.Clone(h.state.Services)
	for unit, loaded := range h.loaded {
		service := services[unit]
		for path, file := range h.disk.readAll(serviceInputs[unit]...) {
			if !bytes.Equal(file.Contents, loaded[path].Contents) {
				service.Unread = append(service.Unread, path)
			}
		}
		slices.Sort(service.Unread)
		services[unit] = service
	}
	return services
}

// Active reports whether a unit would be running: it is enabled, has been started, or is needed by every node.
func (h *Host) Active(unit string) bool {
	service, needed := h.state.Services[unit], unit == machine.CrioUnit || unit == "kubelet.service"
	return !service.Stopped && (needed || service.Restarts > 0 || h.Units().State(unit) == machine.UnitEnabled)
}
