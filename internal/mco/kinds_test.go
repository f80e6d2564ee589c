package mco

import "testing"

func TestKindsMatchTheirTypes(t *testing.T) {
	for _, kind := range Kinds() {
		if _, has := kind.goType.FieldByName("Status"); kind.HasStatus && !has {
			t.Errorf("%s has a status subresource but no status", kind.Name())
		}
		if KindOf(kind.New()) != kind || KindOf(kind.NewList()) != kind || KindFor(kind.GVK.GroupKind()) != kind {
			t.Errorf("%s is not found by its type or its name", kind.Name())
		}
	}
}

func TestRefsRoundTrip(t *testing.T) {
	for _, text := range []string{"Node/worker-0", "Node.config/cluster", "Secret/openshift-config/pull-secret"} {
		if ref, err := ParseRef(text); err != nil || RefOf(ref.New()).String() != text {
			t.Errorf("ParseRef(%q) = %v, %v", text, ref, err)
		}
	}
	for _, text := range []string{"", "Node", "Node/a/b", "Secret/a", "Secret//a", "node/a"} {
		if _, err := ParseRef(text); err == nil {
			t.Errorf("ParseRef(%q) succeeded", text)
		}
	}
}
