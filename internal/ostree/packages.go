package ostree

import (
	"fmt"
	"slices"
)

// ExtensionPackages are the packages that each extension has had in every release.
var ExtensionPackages = map[string][]string{
	"ipsec":                {"NetworkManager-libreswan", "libreswan"},
	"kerberos":             {"krb5-workstation", "libkadm5"},
	"kernel-devel":         {"kernel-devel", "kernel-headers"},
	"sandboxed-containers": {"kata-containers"},
	"sysstat":              {"sysstat"},
	"two-node-ha":          {"pacemaker", "pcs", "fence-agents-all"},
	"usbguard":             {"usbguard"},
	"wasm":                 {"crun-wasm"},
}

// DefaultKernel is the kernel type whose packages are in the OS image.
const DefaultKernel = "default"

// KernelPackages are those of each kernel type. The first holds the kernel itself.
var KernelPackages = map[string][]string{
	DefaultKernel: {"kernel-core", "kernel", "kernel-modules", "kernel-modules-core", "kernel-modules-extra"},
	"realtime":    {"kernel-rt-core", "kernel-rt-modules", "kernel-rt-modules-extra"},
	"64k-pages":   {"kernel-64k-core", "kernel-64k-modules", "kernel-64k-modules-core", "kernel-64k-modules-extra"},
}

// Packages is how a deployment differs from its image.
type Packages struct {
	Layered []string `json:"layered,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// PackagesFor returns the packages of some extensions and a kernel type. An unknown extension is a package.
func PackagesFor(extensions []string, kernelType string) (p Packages) {
	for _, name := range extensions {
		if packages, known := ExtensionPackages[name]; known {
			p.Layered = append(p.Layered, packages...)
		} else {
			p.Layered = append(p.Layered, name)
		}
	}
	if kernel, known := KernelPackages[kernelType]; known && kernelType != DefaultKernel {
		p.Layered, p.Removed = append(p.Layered, kernel...), KernelPackages[DefaultKernel]
	}
	p.Layered = slices.Compact(slices.Sorted(slices.Values(p.Layered)))
	return p
}

// Has reports whether a package is installed. Of the image's own, only the kernel is known.
func (p Packages) Has(name string) bool {
	return slices.Contains(p.Layered, name) || slices.Contains(KernelPackages[DefaultKernel], name) && !slices.Contains(p.Removed, name)
}

// PackageChange is one call of rpm-ostree update or override. Remove and Reset name packages of the image.
type PackageChange struct {
	Install, Uninstall, Remove, Reset []string
}

// Empty reports whether the change names no package.
func (c PackageChange) Empty() bool {
	return len(c.Install)+len(c.Uninstall)+len(c.Remove)+len(c.Reset) == 0
}

// ChangeTo returns the call that leads to other packages.
func (p Packages) ChangeTo(to Packages) PackageChange {
	return PackageChange{
		Install: without(to.Layered, p.Layered), Uninstall: without(p.Layered, to.Layered),
		Remove: without(to.Removed, p.Removed), Reset: without(p.Removed, to.Removed),
	}
}

// Apply returns the packages as rpm-ostree would change them.
func (p Packages) Apply(c PackageChange) (Packages, error) {
	kept := Packages{without(p.Layered, c.Uninstall), without(p.Removed, c.Reset)}
	for _, rule := range []struct {
		broken  []string
		refusal string
	}{
		{without(c.Uninstall, p.Layered), "Package/capability '%s' is not currently requested"},
		{without(c.Reset, p.Removed), "No overrides for package '%s'"},
		{common(c.Install, kept.Layered), "Package/capability '%s' is already requested"},
		{common(c.Remove, kept.Removed), "Override already exists for package '%s'"},
	} {
		if len(rule.broken) > 0 {
			return p, Refusal(fmt.Sprintf(rule.refusal, rule.broken[0]))
		}
	}
	return Packages{append(kept.Layered, c.Install...), append(kept.Removed, c.Remove...)}, nil
}

func common(a, b []string) []string { return without(a, without(a, b)) }
