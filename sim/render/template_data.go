package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// templateData reaches templates as JSON, so they use the names that users know from YAML.
type templateData struct {
	Role       string                      `json:"role"`
	Platform   string                      `json:"platform"`
	Spec       mcfgv1.ControllerConfigSpec `json:"spec"`
	Release    *release.Templates          `json:"release"`
	PullSecret string                      `json:"pullSecret"`

	// ProxyVariables are NAME=value, and UnitProxy is the lines that give them to a unit.
	ProxyVariables  []string        `json:"proxyVariables"`
	UnitProxy       string          `json:"unitProxy"`
	CloudProvider   string          `json:"cloudProvider"`
	APIAddress      string          `json:"apiAddress"`
	Gates           map[string]bool `json:"gates"`
	TLSMinVersion   string          `json:"tlsMinVersion"`
	TLSCipherSuites []string        `json:"tlsCipherSuites"`
}

func (r *run) templateData(role string) *templateData {
	rules := &r.profile.Render.Templates
	data := &templateData{Role: role, Spec: r.cc.Spec, Release: rules, Gates: map[string]bool{}}

	// Metadata differs between equal objects, and would defeat the caches.
	var infra configv1.InfrastructureStatus
	if whole := data.Spec.Infra; whole != nil {
		infra, data.Spec.Infra = whole.Status, &configv1.Infrastructure{Spec: whole.Spec, Status: whole.Status}
	}
	if whole := data.Spec.DNS; whole != nil {
		data.Spec.DNS = &configv1.DNS{Spec: whole.Spec}
	}

	if data.Spec.Images == nil {
		data.Spec.Images = map[string]string{}
	}

	status := cmp.Or(infra.PlatformStatus, &configv1.PlatformStatus{})
	//nolint:staticcheck // The oldest releases set only the deprecated fields.
	data.Platform = strings.ToLower(cmp.Or(string(status.Type), string(infra.Platform), data.Spec.Platform, "none"))
	data.CloudProvider = r.cloudProvider(data.Platform, status)
	data.APIAddress = virtualAPIAddress(status)
	data.ProxyVariables, data.UnitProxy = proxySettings(data.Spec.Proxy, rules.Proxy)

	if rules.DefaultGates {
		maps.Copy(data.Gates, r.profile.Render.Gates.Default)
	}
	if rules.DualStackGate && data.Spec.IPFamilies == mcfgv1.IPFamiliesDualStack {
		data.Gates["IPv6DualStack"] = true
	}
	if rules.TLS != release.TLSUnset {
		var profile *configv1.TLSSecurityProfile
		if server := mco.Find[*configv1.APIServer](r.inputs, mco.Singleton); server != nil && rules.TLS == release.TLSFromAPIServer {
			profile = server.Spec.TLSSecurityProfile
		}
		data.TLSMinVersion, data.TLSCipherSuites = tlsSettings(profile)
	}
	return data
}

func (r *run) cloudProvider(platform string, status *configv1.PlatformStatus) string {
	switch {
	case slices.Contains([]string{"ibmcloud", "nutanix", "powervs"}, platform),
		status.External != nil && status.External.CloudControllerManager.State == configv1.CloudControllerManagerExternal:
		return "external"
	case !slices.Contains([]string{"aws", "azure", "gcp", "openstack", "vsphere"}, platform):
		return ""
	}
	rules := &r.profile.Render.Templates
	// Gates that cannot be read count as off here; their own producer reports them.
	gates, _ := r.gates()
	switch {
	case slices.Contains(rules.ExternalCloud, platform), rules.ExternalCloudByGate && gates["ExternalCloudProvider"]:
		return "external"
	case platform == "gcp":
		return "gce"
	}
	return platform
}

// virtualAPIAddress is empty unless the installer provisioned an on-premise platform.
//
//nolint:staticcheck // Releases before 4.12 set only the deprecated single address.
func virtualAPIAddress(status *configv1.PlatformStatus) string {
	switch {
	case status.BareMetal != nil:
		return cmp.Or(cmp.Or(status.BareMetal.APIServerInternalIPs...), status.BareMetal.APIServerInternalIP)
	case status.Nutanix != nil:
		return cmp.Or(cmp.Or(status.Nutanix.APIServerInternalIPs...), status.Nutanix.APIServerInternalIP)
	case status.OpenStack != nil:
		return cmp.Or(cmp.Or(status.OpenStack.APIServerInternalIPs...), status.OpenStack.APIServerInternalIP)
	case status.VSphere != nil:
		return cmp.Or(cmp.Or(status.VSphere.APIServerInternalIPs...), status.VSphere.APIServerInternalIP)
	}
	return ""
}

func proxySettings(proxy *configv1.ProxyStatus, carrier release.ProxyCarrier) (variables []string, unitLines string) {
	if proxy == nil || carrier == release.ProxyNowhere {
		return nil, ""
	}
	for _, variable := range [][2]string{{"HTTP_PROXY", proxy.HTTPProxy}, {"HTTPS_PROXY", proxy.HTTPSProxy}, {"NO_PROXY", proxy.NoProxy}} {
		if name, value := variable[0], variable[1]; value != "" {
			variables = append(variables, name+"="+value)
			unitLines += "Environment=" + name + "=" + value + "\n"
		}
	}
	if carrier == release.ProxyInEnvFile {
		return variables, "EnvironmentFile=/etc/mco/proxy.env\n"
	}
	return variables, unitLines
}

func (r *run) pullSecret() (string, error) {
	ref := r.cc.Spec.PullSecret
	if ref == nil && r.side == Bootstrap && mco.FindIn[*corev1.Secret](r.inputs, mco.ConfigNamespace, mco.PullSecretName) != nil {
		// A real operator leaves the reference out there, and the controller is given the file.
		ref = &corev1.ObjectReference{Namespace: mco.ConfigNamespace, Name: mco.PullSecretName}
	}
	if ref == nil {
		return "", nil
	}
	secret := mco.FindIn[*corev1.Secret](r.inputs, ref.Namespace, ref.Name)
	if secret == nil {
		return "", fmt.Errorf("secrets %q not found", ref.Name)
	}
	if secret.Type != corev1.SecretTypeDockerConfigJson {
		return "", fmt.Errorf("expected secret type %s found %s", corev1.SecretTypeDockerConfigJson, secret.Type)
	}
	text := cmp.Or(secret.StringData[corev1.DockerConfigJsonKey], string(secret.Data[corev1.DockerConfigJsonKey]))
	if !r.profile.Render.Templates.CompactsPullSecret {
		return text, nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return "", fmt.Errorf("couldn't compact pullsecret %q: %w", ref.Name, err)
	}
	return compact.String(), nil
}
