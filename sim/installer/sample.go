package installer

import (
	"encoding/json"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// samplePullSecret also stands in where an install-config has none.
const samplePullSecret = `{"auths":{"registry.example.com":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}`

// SampleConfig returns, as JSON, a complete install-config for demo.example.com
// with three masters and three workers.
func SampleConfig(platform string) []byte {
	c := Config{
		Metadata:   Metadata{Name: "demo"},
		BaseDomain: "example.com",
		Platform:   map[string]Platform{platform: samplePlatform(platform)},
		PullSecret: samplePullSecret,
		SSHKey:     "ssh-ed25519 EXAMPLE core@example.com",
	}
	c.applyDefaults()
	data, err := json.Marshal(c)
	utilruntime.Must(err)
	return data
}

func samplePlatform(name string) Platform {
	switch name {
	case "aws":
		return Platform{Region: "us-east-2"}
	case "azure":
		return Platform{Region: "centralus"}
	case "gcp":
		return Platform{Region: "us-central1"}
	case "ibmcloud":
		return Platform{Region: "us-south"}
	case "powervs":
		return Platform{Region: "dal"}
	case "baremetal", "nutanix", "openstack", "vsphere":
		return Platform{APIVIPs: []string{"10.0.0.5"}, IngressVIPs: []string{"10.0.0.7"}}
	}
	return Platform{}
}
