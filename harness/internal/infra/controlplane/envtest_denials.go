package controlplane

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

// A program may hide a request that was denied, so the API server's audit log has to tell.
const auditPolicy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived", "ResponseStarted"],
"rules": [{"level": "Metadata"}]}`

// readAudit reports denied requests until the log ends. One that finds the channel full is dropped.
func readAudit(log io.Reader, denials chan<- string) {
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var event auditv1.Event
		if !bytes.Contains(line, []byte(`"status":"Failure"`)) || json.Unmarshal(line, &event) != nil {
			continue
		}
		if denial := denialIn(&event); denial != "" {
			select {
			case denials <- denial:
			default:
			}
		}
	}
}

// denialIn says what RBAC or admission refused to a service account or a node, or is empty.
func denialIn(event *auditv1.Event) string {
	user, status, object := event.User.Username, event.ResponseStatus, event.ObjectRef
	if event.ImpersonatedUser != nil {
		user = event.ImpersonatedUser.Username
	}
	switch {
	case status == nil, !strings.HasPrefix(user, "system:serviceaccount:") && !strings.HasPrefix(user, "system:node:"):
		return ""
	case event.Annotations["authorization.k8s.io/decision"] == "forbid" && object != nil:
		resource := strings.TrimSuffix(object.Resource+"/"+object.Subresource, "/")
		return fmt.Sprintf("%s\nNo role of that user has the rule {apiGroups: [%q], resources: [%q], verbs: [%q]}",
			status.Message, object.APIGroup, resource, event.Verb)
	case strings.Contains(status.Message, "not yet synced to use for admission"):
		return "" // a new policy, and the request is made again
	case status.Code == http.StatusForbidden, strings.Contains(status.Message, "ValidatingAdmissionPolicy '"):
		return fmt.Sprintf("%s, for %s", status.Message, user)
	}
	return ""
}

func (p *envtestPlane) Denials() <-chan string { return p.denials }
