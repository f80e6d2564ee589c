package testhost

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	utilexec "k8s.io/client-go/util/exec"

	"github.com/mcosim/mcosim/harness/internal/infra/engine"
	"github.com/mcosim/mcosim/internal/loopback"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/must"
)

// user is at the other end of a standing cluster's kubeconfig.
type user struct {
	*run
	config *rest.Config
	api    *kubernetes.Clientset
}

const daemonPod = mco.DaemonName + "-worker-0"

func (u user) exec(script string) (output string, code int) {
	u.t.Helper()
	options := &corev1.PodExecOptions{Command: []string{"/bin/bash", "-c", script + " 2>&1"}, Stdout: true}
	request := u.api.CoreV1().RESTClient().Post().Namespace(mco.Namespace).Resource("pods").Name(daemonPod).
		SubResource("exec").VersionedParams(options, scheme.ParameterCodec)
	var out strings.Builder
	err := must.Get(remotecommand.NewSPDYExecutor(u.config, "POST", request.URL())).StreamWithContext(u.t.Context(), remotecommand.StreamOptions{Stdout: &out})
	if failed, ok := errors.AsType[utilexec.CodeExitError](err); ok {
		return out.String(), failed.Code
	}
	must.Do(u.t, err)
	return out.String(), 0
}

func (u user) node(name string) *corev1.Node {
	node, _ := u.api.CoreV1().Nodes().Get(u.t.Context(), name, metav1.GetOptions{}) // it is empty if there is none
	return node
}

// awaitLog follows the daemon's log up to a line.
func (u user) awaitLog(text string) {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	defer cancel()
	log := must.Get(u.api.CoreV1().Pods(mco.Namespace).GetLogs(daemonPod, &corev1.PodLogOptions{Follow: true}).Stream(ctx))
	defer log.Close()
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	u.t.Fatalf("the log lacks %q", text)
}

func TestUpServesLogsAndExec(t *testing.T) {
	for _, runtime := range []string{"process", engine.Podman, engine.Docker} {
		t.Run(runtime, func(t *testing.T) {
			if runtime != "process" {
				Require(t, runtime)
			}
			t.Parallel()
			h, kubeconfig := newHost(t), filepath.Join(t.TempDir(), "kubeconfig")
			u := user{run: h.start("up", "--nodes", runtime, "--masters", "1", "--workers", "1", "--kubeconfig", kubeconfig)}
			u.reach(u.holds)
			u.config = must.Get(loopback.Config(must.Get(os.ReadFile(kubeconfig))))
			u.api = must.Get(kubernetes.NewForConfig(u.config))
			ready := func(name string) bool {
				return slices.ContainsFunc(u.node(name).Status.Conditions, func(c corev1.NodeCondition) bool { return c.Status == corev1.ConditionTrue })
			}

			kubelet := fmt.Sprintf("https://127.0.0.1:%d/containerLogs/%s/%s/%s", u.node("worker-0").Status.DaemonEndpoints.KubeletEndpoint.Port, mco.Namespace, daemonPod, mco.DaemonName)
			stranger := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
			if response, err := stranger.Get(kubelet); err == nil {
				response.Body.Close()
				t.Errorf("a client with no certificate got %s", response.Status)
			}
			if out, code := u.exec("frobnicate now"); code != 127 || !strings.Contains(out, "frobnicate now") {
				t.Errorf("an unknown command gave %d and %q", code, out)
			}

			scale := func(replicas string) {
				must.Do(t, u.api.RESTClient().Patch(types.MergePatchType).AbsPath("/apis/machine.openshift.io/v1beta1/namespaces/default/machinesets/worker/scale").
					Body([]byte(`{"spec": {"replicas": `+replicas+`}}`)).Do(t.Context()).Error())
			}
			scale("2")
			bootID := u.node("worker-0").Status.NodeInfo.BootID
			u.exec("chroot /rootfs systemctl reboot")
			u.reach(func() bool { return !ready("worker-0") })
			u.reach(func() bool { return ready("worker-0") && u.node("worker-0").Status.NodeInfo.BootID != bootID })
			u.reach(func() bool { return u.node("worker-1").Annotations[mco.State] == mco.StateDone })
			scale("1")
			u.reach(func() bool { return u.node("worker-1").Name == "" })

			u.awaitLog("Config Drift Monitor started")
			u.exec("printf drift >> /rootfs" + mco.KubeletConfigPath)
			u.awaitLog("content mismatch")

			canary := filepath.Join(t.TempDir(), "canary")
			must.Do(t, os.WriteFile(canary, nil, 0o600))
			u.exec("rm -rf / " + canary + " /rootfs/../.." + canary + "; chroot /rootfs sh -c 'rm -rf ../../.." + canary + " /*'")
			must.Get(os.Stat(canary))
			if out, code := u.exec("cat /rootfs" + mco.KubeletConfigPath); code != 1 || !strings.Contains(out, "No such file or directory") {
				t.Errorf("reading a removed file gave %d and %q", code, out)
			}

			h.end(u.run, syscall.SIGINT)
			h.wantNothingLeft()
			if _, err := os.Stat(kubeconfig); err == nil {
				t.Error("the kubeconfig is left")
			}
		})
	}
}

func TestUpEndsWithItsCommand(t *testing.T) {
	up := func(h *host, script string) *run {
		return h.start("up", "--nodes", "process", "--masters", "1", "--workers", "0", "--", "sh", "-c", "sleep 1000 & "+script)
	}
	t.Run("exit", func(t *testing.T) {
		t.Parallel()
		h := newHost(t)
		up(h, `test -s "$KUBECONFIG" && test -s "$SSL_CERT_FILE" && exit 7`).wantExit(7)
		h.wantNothingLeft()
	})
	t.Run("kill", func(t *testing.T) {
		t.Parallel()
		h := newHost(t)
		r := up(h, "echo running; wait")
		r.reach(func() bool { return r.said("running\n") })
		h.end(r, syscall.SIGKILL)
	})
}
