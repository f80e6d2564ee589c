package noproxy_test

import (
	"encoding/json"
	"strings"
	"testing"

	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/internal/release"
	"github.com/mcosim/mcosim/sim/internal/noproxy"
)

// The changes to the two programs during 4.2, each stage on top of those before.
var stages = []string{
	0: `{"installer": {"noProxy": {"clusterSuffixes": false, "machineNetwork": "nowhere", "awsNodeDomain": false, "gcpMetadataNames": false, "externalAPI": true}},
	     "network":   {"noProxy": {"clusterSuffixes": false, "machineNetwork": "clouds",  "awsNodeDomain": false, "gcpMetadataNames": false, "externalAPI": true}}}`,
	1: `{"network": {"noProxy": {"clusterSuffixes": true}}}`,
	2: `{"installer": {"noProxy": {"clusterSuffixes": true}}}`,
	3: `{"installer": {"noProxy": {"machineNetwork": "everywhere", "awsNodeDomain": true}}, "network": {"noProxy": {"awsNodeDomain": true}}}`,
	4: `{"network": {"noProxy": {"machineNetwork": "everywhere"}}}`,
	5: `{"installer": {"noProxy": {"metadataAddress": "clouds"}}}`,
}

var platforms = []configv1.PlatformType{"AWS", "Azure", "GCP", "OpenStack", "VSphere", "BareMetal", "None"}

func load(t *testing.T, name string, overrides ...string) *release.Profile {
	t.Helper()
	var patches []json.RawMessage
	for _, override := range overrides {
		patches = append(patches, json.RawMessage(override))
	}
	p, err := release.Load(name, patches...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func demo(platform configv1.PlatformType, region string) noproxy.Cluster {
	status := &configv1.PlatformStatus{Type: platform}
	if platform == configv1.AWSPlatformType {
		status.AWS = &configv1.AWSPlatformStatus{Region: region}
	}
	return noproxy.Cluster{
		Infrastructure: &configv1.Infrastructure{Status: configv1.InfrastructureStatus{
			PlatformStatus:       status,
			EtcdDiscoveryDomain:  "demo.example.com",
			APIServerURL:         "https://api.demo.example.com:6443",
			APIServerInternalURL: "https://api-int.demo.example.com:6443",
		}},
		Network: &configv1.Network{Spec: configv1.NetworkSpec{
			ClusterNetwork: []configv1.ClusterNetworkEntry{{CIDR: "10.128.0.0/14"}},
			ServiceNetwork: []string{"172.30.0.0/16", "fd02::/112"},
		}},
		MachineNetworks: []string{"10.0.0.0/16"},
		Masters:         3,
	}
}

func bothSides(p *release.Profile, cluster noproxy.Cluster, user string) (installer, network string) {
	spec := configv1.ProxySpec{HTTPProxy: "http://proxy.example.com:3128", NoProxy: user}
	return noproxy.Status(p.Installer.NoProxy, spec, cluster).NoProxy, noproxy.Status(p.Network.NoProxy, spec, cluster).NoProxy
}

func TestStrings(t *testing.T) {
	const hosts = "api-int.demo.example.com,api.demo.example.com,etcd-0.demo.example.com,etcd-1.demo.example.com,etcd-2.demo.example.com,localhost"
	for name, test := range map[string]struct {
		profile                  *release.Profile
		cluster                  noproxy.Cluster
		user, installer, network string
	}{
		"stage 2 on aws": {
			profile: load(t, "4.2", stages[:3]...), cluster: demo("AWS", "us-west-2"),
			user:      ".s3.us-west-2.example.com,.us-west-2.compute.internal",
			network:   ".cluster.local,.s3.us-west-2.example.com,.svc,.us-west-2.compute.internal,10.0.0.0/16,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16," + hosts,
			installer: ".cluster.local,.s3.us-west-2.example.com,.svc,.us-west-2.compute.internal,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16," + hosts,
		},
		"stage 4 on aws": {
			profile: load(t, "4.2", stages[:5]...), cluster: demo("AWS", "us-east-2"), user: "test.no-proxy.example.com",
			network: ".cluster.local,.svc,.us-east-2.compute.internal,10.0.0.0/16,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16," + hosts + ",test.no-proxy.example.com",
		},
		"stage 4 on none": {
			profile: load(t, "4.2", stages[:5]...), cluster: demo("None", ""), user: "test.no-proxy.example.com",
			network: ".cluster.local,.svc,10.0.0.0/16,10.128.0.0/14,127.0.0.1,172.30.0.0/16," + hosts + ",test.no-proxy.example.com",
		},
		"entries are neither trimmed nor repeated": {
			profile: load(t, "4.20"), cluster: demo("AWS", "us-east-1"), user: "localhost,, B,a,a",
			network: " B,.cluster.local,.ec2.internal,.svc,10.0.0.0/16,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16,a,api-int.demo.example.com,fd02::/112,localhost",
		},
		"gcp": {
			profile: load(t, "4.20"), cluster: demo("GCP", ""),
			network: ".cluster.local,.svc,10.0.0.0/16,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16,api-int.demo.example.com,fd02::/112,localhost,metadata,metadata.google.internal,metadata.google.internal.",
		},
		"a wildcard at first": {
			profile: load(t, "4.2", stages[:5]...), cluster: demo("None", ""), user: "*", network: "*",
			installer: "*,.cluster.local,.svc,10.0.0.0/16,10.128.0.0/14,127.0.0.1,172.30.0.0/16," + hosts,
		},
		"a wildcard later": {profile: load(t, "4.6"), cluster: demo("None", ""), user: "*", network: "*"},
	} {
		if test.installer == "" {
			test.installer = test.network
		}
		if installer, network := bothSides(test.profile, test.cluster, test.user); installer != test.installer || network != test.network {
			t.Errorf("%s:\ninstaller %s\nwant      %s\nnetwork   %s\nwant      %s", name, installer, test.installer, network, test.network)
		}
	}
}

func disagreeing(p *release.Profile) string {
	var names []string
	for _, platform := range platforms {
		if installer, network := bothSides(p, demo(platform, "us-east-2"), ""); installer != network {
			names = append(names, string(platform))
		}
	}
	return strings.Join(names, " ")
}

func TestWhereEachStageDisagrees(t *testing.T) {
	for stage, want := range []string{
		0: "AWS Azure GCP OpenStack BareMetal",
		1: "AWS Azure GCP OpenStack VSphere BareMetal None",
		2: "AWS Azure GCP OpenStack BareMetal",
		3: "VSphere BareMetal None",
		4: "BareMetal",
		5: "",
	} {
		if got := disagreeing(load(t, "4.2", stages[:stage+1]...)); got != want {
			t.Errorf("stage %d disagrees on %q, want %q", stage, got, want)
		}
	}
}

func TestReleasesWithProxiesAgree(t *testing.T) {
	for _, name := range release.Names()[1:] {
		if got, want := disagreeing(load(t, name)), map[string]string{"4.2": "BareMetal", "4.3": "BareMetal"}[name]; got != want {
			t.Errorf("%s disagrees on %q, want %q", name, got, want)
		}
	}
}

func TestNoProxyAloneGivesNoStatus(t *testing.T) {
	if got := noproxy.Status(load(t, "4.6").Network.NoProxy, configv1.ProxySpec{NoProxy: "a"}, noproxy.Cluster{}); got != (configv1.ProxyStatus{}) {
		t.Errorf("got %+v", got)
	}
}
