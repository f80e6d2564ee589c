package controlplane

import (
	"context"
	"errors"
	"fmt"
	"slices"

	clientv3 "go.etcd.io/etcd/client/v3"
	apiextv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mcosim/mcosim/internal/exit"
	"github.com/mcosim/mcosim/internal/mco"
)

// Definitions are a build's CRDs for one feature set, by name. A CRD that only other sets have is nil.
// Sets that share a CRD share its pointer.
type Definitions = map[string]*apiextv1.CustomResourceDefinition

// Define removes each CRD that changes before it stores the new one. That is the only
// way to see when the API server has taken up the change. The objects stay in etcd.
func (p *envtestPlane) Define(ctx context.Context, definitions Definitions) error {
	var deletes, puts []clientv3.Op
	var gone, coming []schema.GroupVersionResource
	for name, own := range definitions {
		if last, defined := p.defined[name]; defined && last == own {
			continue
		}
		p.defined[name] = own
		deletes = append(deletes, clientv3.OpDelete(keyRoot+crdPrefix+name))
		if old := p.store.crds[name]; old != nil {
			gone = append(gone, resourceOf(old))
			delete(p.store.crds, name)
		}
		if crd := withModelVersions(name, own); crd != nil {
			puts, coming = append(puts, p.store.putCRD(crd)), append(coming, resourceOf(crd))
		}
	}
	if len(deletes) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, envtestTimeout, fmt.Errorf("no answer in %v", envtestTimeout))
	defer cancel()
	err := p.store.commitEach(ctx, deletes)
	if err == nil {
		err = awaitLists(ctx, p.config, gone, unserved)
	}
	if err == nil {
		err = p.store.commitEach(ctx, puts)
	}
	if err == nil {
		err = awaitLists(ctx, p.config, coming, listed)
	}
	if err != nil {
		clear(p.defined) // so that the next case stores them all again
		return exit.Environment.Errorf("serving the build's CRDs: %w", err)
	}
	return nil
}

func unserved(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return errors.Join(err, errors.New("the old CRD is still served"))
}

func resourceOf(crd *apiextv1.CustomResourceDefinition) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: crd.Spec.Group, Version: crd.Spec.Versions[0].Name, Resource: crd.Spec.Names.Plural}
}

// withModelVersions returns a copy of a build's CRD that also serves what the harness watches in every release.
func withModelVersions(name string, own *apiextv1.CustomResourceDefinition) *apiextv1.CustomResourceDefinition {
	kinds := mco.Kinds()
	i := slices.IndexFunc(kinds, func(kind *mco.Kind) bool { return kind.Resource().String() == name })
	if i < 0 {
		return own.DeepCopy()
	}
	crd := definition(kinds[i])
	if own == nil {
		return crd
	}
	models := crd.Spec.Versions[0]
	crd = own.DeepCopy()
	AddVersion(crd, models)
	return crd
}

// AddVersion has a CRD serve a version too, and reports whether that is news.
func AddVersion(crd *apiextv1.CustomResourceDefinition, version apiextv1.CustomResourceDefinitionVersion) bool {
	if slices.ContainsFunc(crd.Spec.Versions, func(v apiextv1.CustomResourceDefinitionVersion) bool { return v.Name == version.Name }) {
		return false
	}
	version.Storage = false
	crd.Spec.Versions = append(crd.Spec.Versions, version)
	return true
}
