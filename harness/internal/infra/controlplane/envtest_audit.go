package controlplane

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/mcosim/mcosim/internal/mco"
)

// A program may hide a request that was denied, so the API server's audit log has to tell.
// The answer to a write has its resource version, by which the writer of a change is known.
const auditPolicy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived", "ResponseStarted"],
"omitManagedFields": true, "rules": [
{"level": "None", "users": ["system:apiserver"]},
{"level": "RequestResponse", "verbs": ["create", "update", "patch"]}, {"level": "Metadata"}]}`

// auditLog follows the API server's audit log.
type auditLog struct {
	// denials has room for the first denial. Later ones are dropped until that is taken.
	denials chan string
	note    atomic.Pointer[func(mco.Request)]
	// markers has a channel to close for each request that FlushAudit awaits, by audit ID.
	markers sync.Map
}

func (a *auditLog) read(log io.Reader) {
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var event auditv1.Event
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		if marker, awaited := a.markers.LoadAndDelete(event.AuditID); awaited {
			close(marker.(chan struct{}))
		}
		user := cmp.Or(event.ImpersonatedUser, &event.User)
		if from, note := programOf(user), a.note.Load(); from != "" && event.ObjectRef != nil && note != nil && *note != nil {
			(*note)(requestIn(&event, from))
		}
		if denial := denialIn(&event, user.Username); denial != "" {
			select {
			case a.denials <- denial:
			default:
			}
		}
	}
}

// programOf names the real program that a user stands for, or is empty. A daemon goes by its node.
func programOf(user *authenticationv1.UserInfo) string {
	account, ofTheMCO := strings.CutPrefix(user.Username, "system:serviceaccount:"+mco.Namespace+":")
	node, isNode := strings.CutPrefix(user.Username, "system:node:")
	switch nodes := user.Extra["authentication.kubernetes.io/node-name"]; {
	case isNode:
		return node
	case !ofTheMCO:
		return ""
	case len(nodes) > 0:
		return nodes[0]
	case account == "default": // on older branches
		return mco.Operator
	}
	return strings.TrimPrefix(account, "machine-config-")
}

func requestIn(event *auditv1.Event, from string) mco.Request {
	object := event.ObjectRef
	var written struct {
		Metadata struct{ ResourceVersion string }
	}
	if event.ResponseObject != nil {
		_ = json.Unmarshal(event.ResponseObject.Raw, &written) // an error has no version
	}
	return mco.Request{
		From: from, Verb: event.Verb, Resource: path.Join(object.Resource, object.Subresource), Name: object.Name,
		Received: event.RequestReceivedTimestamp.Time, Version: written.Metadata.ResourceVersion,
	}
}

// denialIn says what RBAC or admission refused to a service account or a node, or is empty.
func denialIn(event *auditv1.Event, user string) string {
	status, object := event.ResponseStatus, event.ObjectRef
	switch {
	case status == nil, !strings.HasPrefix(user, "system:serviceaccount:") && !strings.HasPrefix(user, "system:node:"):
		return ""
	case event.Annotations["authorization.k8s.io/decision"] == "forbid" && object != nil:
		return fmt.Sprintf("%s\nNo role of that user has the rule {apiGroups: [%q], resources: [%q], verbs: [%q]}",
			status.Message, object.APIGroup, path.Join(object.Resource, object.Subresource), event.Verb)
	case strings.Contains(status.Message, "not yet synced to use for admission"):
		return "" // a new policy, and the request is made again
	case status.Code == http.StatusForbidden, strings.Contains(status.Message, "ValidatingAdmissionPolicy '"):
		return fmt.Sprintf("%s, for %s", status.Message, user)
	}
	return ""
}

func (p *envtestPlane) Denials() <-chan string { return p.audit.denials }

func (p *envtestPlane) Audit(note func(mco.Request)) { p.audit.note.Store(&note) }

// FlushAudit makes a request, and waits for its line. The log is written in order.
func (p *envtestPlane) FlushAudit(ctx context.Context) error {
	if p.admin == nil {
		return nil
	}
	id, logged := uuid.NewUUID(), make(chan struct{})
	p.audit.markers.Store(id, logged)
	if err := p.admin.RESTClient().Get().AbsPath("/version").SetHeader(auditv1.HeaderAuditID, string(id)).Do(ctx).Error(); err != nil {
		return err
	}
	select {
	case <-logged:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
