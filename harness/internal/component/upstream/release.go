package upstream

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/release"
)

// releaseVersion matches official builds alone. One from a checkout has
// `git describe` for its version, which names a tag many releases old.
var releaseVersion = regexp.MustCompile(`^v?(\d+\.\d+)\.\d+`)

// landmarks gives, newest first, a template that a release's branch has and no
// earlier one does.
var landmarks = []struct{ release, template string }{
	{"5.0", "common/_base/files/wait-for-node-ip.yaml"},
	{"4.22", "master/00-master/two-node-with-fencing/units/corosync.service.yaml"},
	{"4.21", "common/azure/units/azure-update-dns.service.yaml"},
	{"4.20", "common/aws/units/aws-update-dns.service.yaml"},
	{"4.19", "arbiter"},
	{"4.18", "common/gcp/units/gcp-update-dns.service.yaml"},
	{"4.17", "common/_base/files/etc-docker-certs.d.yaml"},
	{"4.16", "common/_base/files/apiserver-url-env.yaml"},
	{"4.15", "common/_base/files/sysctl-gc-thresh.yaml"},
	{"4.14", "common/kubevirt/files/001-nmstate-disable-ipv6-autoconf.yaml"},
	{"4.13", "common/_base/files/sysctl-userfaultfd.yaml"},
	{"4.12", "common/_base/units/crio.service-kubens.yaml"},
	{"4.11", "common/aws/units/aws-kubelet-providerid.service.yaml"},
	{"4.10", "common/_base/files/mtu-migration.yaml"},
	{"4.9", "common/aws/units/aws-kubelet-nodename.service.yaml"},
	{"4.8", "common/_base/files/kubelet-auto-sizing.yaml"},
	{"4.7", "common/_base/files/etc-mco-proxy.yaml"},
	{"4.6", "common/_base/files/configure-ovs-network.yaml"},
	{"4.5", "common/vsphere/files/vsphere-hostname.yaml"},
	{"4.4", "common/_base/files/iptables-modules.yaml"},
	{"4.3", "common/_base/files/nm-ignore-sdn.yaml"},
	{"4.2", "common/_base/files/additional-trust-bundle.yaml"},
}

// inferRelease returns the build's release, and what says so. A build that is
// newer than every profile gets the newest, by its templates.
func (b *build) inferRelease() (name, basis string, err error) {
	if found := releaseVersion.FindStringSubmatch(b.version); found != nil && slices.Contains(release.Names(), found[1]) {
		return found[1], "by its version", nil
	}
	for _, landmark := range landmarks {
		if _, err := os.Stat(filepath.Join(b.templates, landmark.template)); err == nil && b.templates != "" {
			if landmark == landmarks[0] {
				return landmark.release, "by its templates, which main shares", nil
			}
			return landmark.release, "by its templates", nil
		}
	}
	return "", "", exit.BadInput.Errorf("neither the version of %s, %s, nor its templates tell its release; pass --release", b.binary, b.version)
}
