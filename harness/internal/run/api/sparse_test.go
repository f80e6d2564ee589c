package api

import (
	"encoding/json"
	"testing"

	configv1 "github.com/openshift/api/config/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/must"
)

func TestASchemaSeesOnlyTheStructsThatWereWritten(t *testing.T) {
	for spec, object := range map[string]client.Object{
		`{"managementState":"Managed"}`:                  &operatorv1.MachineConfiguration{},
		`{"tlsSecurityProfile":{"old":{},"type":"Old"}}`: &configv1.APIServer{},
	} {
		must.Do(t, json.Unmarshal([]byte(`{"spec":`+spec+`}`), object))
		var written, sent struct{ Spec map[string]any }
		must.Do(t, json.Unmarshal([]byte(`{"spec":`+spec+`}`), &written))
		must.Do(t, Remote{Schemas: true}.sendWhole(object, func(o client.Object) error { return json.Unmarshal(must.Get(json.Marshal(o)), &sent) }))
		for name, value := range sent.Spec {
			if _, isStruct := value.(map[string]any); isStruct && written.Spec[name] == nil {
				t.Errorf("%s is sent with %s: %v", spec, name, value)
			}
		}
		if server, ok := object.(*configv1.APIServer); ok && server.Spec.TLSSecurityProfile.Old == nil {
			t.Errorf("%s has lost its empty struct", spec)
		}
	}
}
