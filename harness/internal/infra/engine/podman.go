package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/containers/podman/v5/pkg/bindings"
	"github.com/containers/podman/v5/pkg/errorhandling"
	"github.com/moby/moby/api/pkg/stdcopy"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

// podman uses only the root package of the bindings, with request types of its
// own: the typed sub-packages need C libraries or build tags.
type podman struct {
	owner   *owner.Owner
	conn    *bindings.Connection
	service *owner.Process // nil unless this run started it
	cleanup *owner.Cleanup
}

// OpenPodman connects to podman's service, and starts one if there is none.
func OpenPodman(ctx context.Context, o *owner.Owner) (Engine, error) {
	socket, err := podmanSocket()
	if err != nil {
		return nil, err
	}
	p := &podman{owner: o}
	cli := CLI{Name: Podman, Env: []string{"CONTAINER_HOST=unix://" + socket}}
	if socket == "" {
		if cli, err = PodmanCLI(o); err != nil {
			return nil, err
		}
		if socket, p.service, err = startPodmanService(ctx, o, cli); err != nil {
			return nil, err
		}
	}
	if err := p.connect(ctx, socket, cli); err != nil {
		p.stopService()
		return nil, err
	}
	return p, nil
}

func (p *podman) connect(ctx context.Context, socket string, cli CLI) error {
	ctx, err := bindings.NewConnection(ctx, "unix://"+socket)
	if err != nil {
		return err
	}
	if p.conn, err = bindings.GetClient(ctx); err != nil {
		return err
	}
	p.cleanup, err = p.owner.Defer(cli.RemovalScript(owner.Label + "=" + p.owner.ID()))
	return err
}

func (p *podman) stopService() {
	if p.service != nil {
		p.service.Stop()
	}
}

func (p *podman) Close(ctx context.Context) error {
	defer p.stopService()
	defer p.conn.Client.CloseIdleConnections()
	err := p.RemoveOwned(ctx, func(id string) bool { return id == p.owner.ID() })
	if err == nil {
		p.cleanup.Dismiss()
	}
	return err
}

// podmanRequest is a call of the libpod API. A %s in its path stands for name.
type podmanRequest struct {
	method, path, name string
	query              url.Values
	body               io.Reader
}

func (p *podman) send(ctx context.Context, r podmanRequest) (*bindings.APIResponse, error) {
	var names []string
	if r.name != "" {
		names = []string{r.name}
	}
	return p.conn.DoRequest(ctx, r.body, r.method, r.path, r.query, nil, names...)
}

// call sends a request, and decodes the reply into out unless that is nil.
func (p *podman) call(ctx context.Context, r podmanRequest, out any) error {
	response, err := p.send(ctx, r)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return response.Process(out)
}

func (p *podman) post(ctx context.Context, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	return p.call(ctx, podmanRequest{method: http.MethodPost, path: path, body: bytes.NewReader(body)}, out)
}

func podmanNotFound(err error) bool {
	reply, ok := errors.AsType[*errorhandling.ErrorModel](err)
	return ok && reply.Code() == http.StatusNotFound
}

func (p *podman) HasImage(ctx context.Context, name string) (bool, error) {
	err := p.call(ctx, podmanRequest{method: http.MethodGet, path: "/images/%s/exists", name: name}, nil)
	if podmanNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (p *podman) Import(ctx context.Context, name string, archive io.Reader) error {
	old := url.Values{"all": {"true"}, "filters": {fmt.Sprintf(`{"label":[%q],"until":[%q]}`, imageLabel, imageAge)}}
	// An image that cannot be pruned only takes up space.
	_ = p.call(ctx, podmanRequest{method: http.MethodPost, path: "/images/prune", query: old}, nil)
	query := url.Values{"reference": {name}, "changes": {"LABEL " + imageLabel + "=true"}}
	return p.call(ctx, podmanRequest{method: http.MethodPost, path: "/images/import", query: query, body: archive}, nil)
}

func (p *podman) Create(ctx context.Context, spec Spec) (Container, error) {
	labels := map[string]string{owner.Label: p.owner.ID()}
	type volume struct {
		Name       string
		Dest       string            `json:",omitempty"`
		Label      map[string]string `json:",omitempty"`
		Mountpoint string            `json:",omitempty"`
	}
	var created volume
	if err := p.post(ctx, "/volumes/create", volume{Name: spec.Name, Label: labels}, &created); err != nil {
		return nil, err
	}
	type mount struct {
		Type, Source, Destination string
		Options                   []string
	}
	request := struct {
		Name    string            `json:"name"`
		Image   string            `json:"image"`
		Command []string          `json:"command"`
		Env     map[string]string `json:"env"`
		Labels  map[string]string `json:"labels"`
		Volumes []volume          `json:"volumes"`
		Mounts  []mount           `json:"mounts,omitempty"`
		Network map[string]string `json:"netns"`
		CapDrop []string          `json:"cap_drop"`
		CapAdd  []string          `json:"cap_add,omitempty"`
		SELinux []string          `json:"selinux_opts,omitempty"`
		Proxy   bool              `json:"httpproxy"`
	}{
		Name: spec.Name, Image: spec.Image, Command: spec.Command, Env: spec.Env, Labels: labels,
		Volumes: []volume{{Name: spec.Name, Dest: spec.Disk}},
		Network: map[string]string{"nsmode": "host"},
		CapDrop: []string{"ALL"},
	}
	for target, source := range spec.Mounts {
		request.Mounts = append(request.Mounts, mount{"bind", source, target, []string{"bind", "ro"}})
	}
	if len(spec.Mounts) > 0 {
		// SELinux would keep the container from the user's files and sockets, unless those were relabelled.
		request.Network["nsmode"], request.CapAdd, request.SELinux = "none", rootCapabilities, []string{"disable"}
	}
	if err := p.post(ctx, "/containers/create", request, nil); err != nil {
		return nil, err
	}
	return podmanContainer{p, spec.Name, created.Mountpoint}, nil
}

func (p *podman) RemoveOwned(ctx context.Context, match func(id string) bool) error {
	query := url.Values{"all": {"true"}, "filters": {fmt.Sprintf(`{"label":[%q]}`, owner.Label)}}
	var errs []error
	for _, collection := range []string{"/containers", "/volumes"} {
		var items []struct {
			ID, Name string // containers have the first, volumes the second
			Labels   map[string]string
		}
		errs = append(errs, p.call(ctx, podmanRequest{method: http.MethodGet, path: collection + "/json", query: query}, &items))
		for _, item := range items {
			if match(item.Labels[owner.Label]) {
				errs = append(errs, p.remove(ctx, collection, cmp.Or(item.ID, item.Name)))
			}
		}
	}
	return errors.Join(errs...)
}

func (p *podman) remove(ctx context.Context, collection, name string) error {
	query := url.Values{"force": {"true"}, "timeout": {"0"}}
	err := p.call(ctx, podmanRequest{method: http.MethodDelete, path: collection + "/%s", name: name, query: query}, nil)
	if podmanNotFound(err) {
		return nil
	}
	return err
}

type podmanContainer struct {
	engine          *podman
	name, volumeDir string
}

func (c podmanContainer) request(method, action string, query url.Values) podmanRequest {
	return podmanRequest{method: method, path: "/containers/%s/" + action, name: c.name, query: query}
}

func (c podmanContainer) VolumeDir() string { return c.volumeDir }

func (c podmanContainer) Start(ctx context.Context) error {
	return c.engine.call(ctx, c.request(http.MethodPost, "start", nil), nil)
}

func (c podmanContainer) Restart(ctx context.Context) error {
	// Versions of the service differ in what they call the grace period.
	return c.engine.call(ctx, c.request(http.MethodPost, "restart", url.Values{"t": {"0"}, "timeout": {"0"}}), nil)
}

func (c podmanContainer) Ended(ctx context.Context) (string, error) {
	var inspected struct {
		State struct {
			Running  bool
			ExitCode int
		}
	}
	if err := c.engine.call(ctx, c.request(http.MethodGet, "json", nil), &inspected); err != nil || inspected.State.Running {
		return "", err
	}
	response, err := c.engine.send(ctx, c.request(http.MethodGet, "logs", url.Values{"stdout": {"true"}, "stderr": {"true"}}))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var logs bytes.Buffer
	_, err = stdcopy.StdCopy(&logs, &logs, response.Body)
	return describeEnd(inspected.State.ExitCode, logs.Bytes()), err
}

func (c podmanContainer) Remove(ctx context.Context) error {
	return errors.Join(c.engine.remove(ctx, "/containers", c.name), c.engine.remove(ctx, "/volumes", c.name))
}
