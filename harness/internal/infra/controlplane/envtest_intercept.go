package controlplane

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/mco"
)

// Intercept adds an admission webhook, so a case without faults pays nothing for them.
func (p *envtestPlane) Intercept(ctx context.Context, resource string, decide func(mco.Request) *metav1.Status) (func() error, error) {
	if p.admin == nil {
		return nil, errors.New("without a real operator, the API server cannot tell the programs apart")
	}
	name := "refusal-" + strings.ToLower(rand.Text()) + ".mcosim.dev"
	server := httptest.NewUnstartedServer(admit(func(write mco.Request) *metav1.Status {
		if write.Name == name {
			return &metav1.Status{Reason: metav1.StatusReasonGone}
		}
		return decide(write)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	webhooks := p.admin.AdmissionregistrationV1().ValidatingWebhookConfigurations()
	stop := func() error {
		defer server.Close()
		return client.IgnoreNotFound(webhooks.Delete(context.WithoutCancel(ctx), name, metav1.DeleteOptions{}))
	}
	_, err := webhooks.Create(ctx, webhookFor(name, server, resource), metav1.CreateOptions{})
	if err == nil {
		// Nothing announces that a webhook is in force, so it is tried on a ConfigMap of its own name.
		err = await(ctx, probeInterval, func() error {
			probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}
			_, err := p.admin.CoreV1().ConfigMaps(mco.Namespace).Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			if apierrors.IsGone(err) {
				return nil
			}
			return errors.Join(err, errors.New("the webhook is not in force"))
		})
	}
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	return stop, nil
}

func webhookFor(name string, server *httptest.Server, resource string) *registrationv1.ValidatingWebhookConfiguration {
	all := []string{"*"}
	webhook := registrationv1.ValidatingWebhook{
		Name: name,
		ClientConfig: registrationv1.WebhookClientConfig{
			URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		},
		// Its removal takes a moment too, and must not disturb the next case.
		FailurePolicy: new(registrationv1.Ignore), TimeoutSeconds: new(int32(30)),
		SideEffects: new(registrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
	}
	for _, resource := range []string{resource, "configmaps"} {
		webhook.Rules = append(webhook.Rules, registrationv1.RuleWithOperations{
			Operations: []registrationv1.OperationType{registrationv1.OperationAll},
			Rule:       registrationv1.Rule{APIGroups: all, APIVersions: all, Resources: []string{resource}},
		})
	}
	return &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name}, Webhooks: []registrationv1.ValidatingWebhook{webhook}}
}

// admit answers the API server's reviews as decide says.
func admit(decide func(mco.Request) *metav1.Status) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
			http.Error(w, "this is no admission review", http.StatusBadRequest)
			return
		}
		write := review.Request
		refusal := decide(mco.Request{
			From: programOf(&write.UserInfo), Verb: strings.ToLower(string(write.Operation)),
			Resource: path.Join(write.Resource.Resource, write.SubResource), Name: write.Name,
		})
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: write.UID, Allowed: refusal == nil, Result: refusal}
		_ = json.NewEncoder(w).Encode(review)
	}
}
