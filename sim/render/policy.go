package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_5/types"
	configv1 "github.com/openshift/api/config/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

const (
	policyPath          = "/etc/containers/policy.json"
	sigstorePath        = "/etc/containers/registries.d/sigstore-registries.yaml"
	namespacePolicyPath = "/etc/crio/policies/%s.json"
)

// A requirement is what an image must meet to be pulled.
type requirement struct {
	Type string `json:"type"`
	// Policy stands for the fields that a real node has the root of trust in.
	Policy *configv1.ImageSigstoreVerificationPolicy `json:"policy,omitempty"`
}

// signedScopes has the requirements of image policies, by the scope that they apply to.
type signedScopes map[string][]requirement

func (s signedScopes) add(scope configv1.ImageScope, policy *configv1.ImageSigstoreVerificationPolicy) {
	s[string(scope)] = append(s[string(scope)], requirement{"sigstoreSigned", policy})
}

// covers reports whether a scope is one of these, or lies inside one.
func (s signedScopes) covers(scope configv1.ImageScope) bool {
	host, _, _ := strings.Cut(string(scope), "/")
	for outer := range s {
		rest, inside := strings.CutPrefix(string(scope), outer)
		domain, wildcard := strings.CutPrefix(outer, "*")
		if inside && (rest == "" || rest[0] == '/') || wildcard && strings.HasSuffix(host, domain) {
			return true
		}
	}
	return false
}

// policyFiles returns the signature policy of the node, and one for each namespace with an ImagePolicy.
func (r *run) policyFiles(sources configv1.RegistrySources) ([]types.File, error) {
	cluster, namespaces := imagePolicies(r.inputs)
	policies, signed := map[string]signedScopes{}, maps.Clone(cluster)
	if len(sources.AllowedRegistries)+len(sources.BlockedRegistries)+len(cluster)+len(namespaces) > 0 {
		policies[policyPath] = cluster
	}
	for namespace, own := range namespaces {
		maps.Copy(own, cluster)
		maps.Copy(signed, own)
		policies[fmt.Sprintf(namespacePolicyPath, namespace)] = own
	}
	var files []types.File
	for _, path := range slices.Sorted(maps.Keys(policies)) {
		text, err := signaturePolicy(sources, policies[path])
		if err != nil {
			return nil, err
		}
		files = append(files, r.runtimeFile(path, text))
	}
	if len(signed) == 0 {
		return files, nil
	}
	text := []byte("docker:\n")
	for _, scope := range slices.Sorted(maps.Keys(signed)) {
		text = fmt.Appendf(text, "  %q:\n    use-sigstore-attachments: true\n", scope)
	}
	return append(files, r.runtimeFile(sigstorePath, text)), nil
}

// imagePolicies keeps the order of the inputs, which is that of files at bootstrap and of names in the cluster.
func imagePolicies(inputs mco.Objects) (cluster signedScopes, namespaces map[string]signedScopes) {
	cluster, namespaces = signedScopes{}, map[string]signedScopes{}
	for _, input := range inputs {
		if policy, ok := input.(*configv1.ClusterImagePolicy); ok {
			for _, scope := range policy.Spec.Scopes {
				cluster.add(scope, &policy.Spec.Policy)
			}
		}
	}
	for _, input := range inputs {
		policy, ok := input.(*configv1.ImagePolicy)
		if !ok {
			continue
		}
		// The cluster's policy for a scope wins, and a namespace that is left with none gets no file.
		for _, scope := range slices.DeleteFunc(slices.Clone(policy.Spec.Scopes), cluster.covers) {
			if namespaces[policy.Namespace] == nil {
				namespaces[policy.Namespace] = signedScopes{}
			}
			namespaces[policy.Namespace].add(scope, &policy.Spec.Policy)
		}
	}
	return cluster, namespaces
}

func signaturePolicy(sources configv1.RegistrySources, signed signedScopes) ([]byte, error) {
	if len(sources.AllowedRegistries) > 0 && len(sources.BlockedRegistries) > 0 {
		return nil, errors.New("invalid images config: only one of AllowedRegistries or BlockedRegistries may be specified")
	}
	listed, others := []requirement{{Type: "reject"}}, []requirement{{Type: "insecureAcceptAnything"}}
	if len(sources.AllowedRegistries) > 0 {
		listed, others = others, listed
	}
	scopes := map[string][]requirement{}
	for _, location := range slices.Concat(sources.AllowedRegistries, sources.BlockedRegistries) {
		scopes[location] = listed
	}
	maps.Copy(scopes, signed)
	return json.MarshalIndent(struct {
		Default    []requirement                       `json:"default"`
		Transports map[string]map[string][]requirement `json:"transports"`
	}{others, map[string]map[string][]requirement{"atomic": scopes, "docker": scopes}}, "", "  ")
}
