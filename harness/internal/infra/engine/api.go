package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

// api is an engine behind Docker's API, which podman serves too.
type api struct {
	owner   *owner.Owner
	client  *client.Client
	cleanup *owner.Cleanup
	// release ends a service that was started for this run alone.
	release func()
}

// connect calls release if it fails. cli is for the removal after a hard kill.
func connect(ctx context.Context, o *owner.Owner, socket string, cli CLI, release func()) (_ Engine, err error) {
	d := &api{owner: o, release: release}
	if d.client, err = client.New(client.WithHost("unix://" + socket)); err == nil {
		_, err = d.client.Ping(ctx, client.PingOptions{NegotiateAPIVersion: true})
	}
	if err == nil {
		d.cleanup, err = o.Defer(cli.RemovalScript(owner.Label + "=" + o.ID()))
	}
	if err != nil {
		release()
		return nil, err
	}
	return d, nil
}

func (d *api) Close(ctx context.Context) error {
	defer d.release()
	err := d.RemoveOwned(ctx, func(id string) bool { return id == d.owner.ID() })
	if err == nil {
		d.cleanup.Dismiss()
	}
	return errors.Join(err, d.client.Close())
}

func (d *api) HasImage(ctx context.Context, name string) (bool, error) {
	_, err := d.client.ImageInspect(ctx, name)
	return err == nil, unlessNotFound(err)
}

func unlessNotFound(err error) error {
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

func (d *api) Import(ctx context.Context, name string, archive io.Reader) error {
	old := client.Filters{}.Add("dangling", "false").Add("label", imageLabel).Add("until", imageAge)
	// An image that cannot be pruned only takes up space.
	_, _ = d.client.ImagePrune(ctx, client.ImagePruneOptions{Filters: old})
	stream, err := d.client.ImageImport(ctx, client.ImageImportSource{Source: archive, SourceName: "-"}, name,
		client.ImageImportOptions{Changes: []string{"LABEL " + imageLabel + "=true"}})
	if err != nil {
		return err
	}
	defer stream.Close()
	// A failure is only a message in the stream.
	messages, err := io.ReadAll(stream)
	if err != nil {
		return err
	}
	if imported, err := d.HasImage(ctx, name); imported || err != nil {
		return err
	}
	return fmt.Errorf("the engine did not import %s: %s", name, messages)
}

func (d *api) Create(ctx context.Context, spec Spec) (Container, error) {
	labels := map[string]string{owner.Label: d.owner.ID()}
	volume, err := d.client.VolumeCreate(ctx, client.VolumeCreateOptions{Name: spec.Name, Labels: labels})
	if err != nil {
		return nil, err
	}
	config := &container.Config{Image: spec.Image, Cmd: spec.Command, Labels: labels}
	for name, value := range spec.Env {
		config.Env = append(config.Env, name+"="+value)
	}
	host := &container.HostConfig{NetworkMode: "host", CapDrop: []string{"ALL"}}
	host.Mounts = []mount.Mount{{Type: mount.TypeVolume, Source: spec.Name, Target: spec.Disk}}
	for target, source := range spec.Mounts {
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeBind, Source: source, Target: target, ReadOnly: true})
	}
	if len(spec.Mounts) > 0 {
		// SELinux would keep the container from the user's files and sockets, unless those were relabelled.
		host.NetworkMode, host.CapAdd, host.SecurityOpt = "none", rootCapabilities, []string{"label=disable"}
	}
	if _, err := d.client.ContainerCreate(ctx, client.ContainerCreateOptions{Name: spec.Name, Config: config, HostConfig: host}); err != nil {
		return nil, err
	}
	return apiContainer{d.client, spec.Name, volume.Volume.Mountpoint}, nil
}

func (d *api) RemoveOwned(ctx context.Context, match func(id string) bool) error {
	owned := client.Filters{}.Add("label", owner.Label)
	containers, err := d.client.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: owned})
	errs := []error{err}
	for _, item := range containers.Items {
		if match(item.Labels[owner.Label]) {
			errs = append(errs, removeContainer(ctx, d.client, item.ID))
		}
	}
	volumes, err := d.client.VolumeList(ctx, client.VolumeListOptions{Filters: owned})
	errs = append(errs, err)
	for _, item := range volumes.Items {
		if match(item.Labels[owner.Label]) {
			errs = append(errs, removeVolume(ctx, d.client, item.Name))
		}
	}
	return errors.Join(errs...)
}

// apiContainer has a volume of its own name.
type apiContainer struct {
	client          *client.Client
	name, volumeDir string
}

func (c apiContainer) VolumeDir() string { return c.volumeDir }

func (c apiContainer) Start(ctx context.Context) error {
	_, err := c.client.ContainerStart(ctx, c.name, client.ContainerStartOptions{})
	return err
}

func (c apiContainer) Restart(ctx context.Context) error {
	_, err := c.client.ContainerRestart(ctx, c.name, client.ContainerRestartOptions{Timeout: new(0)})
	return err
}

func (c apiContainer) Ended(ctx context.Context) (string, error) {
	inspected, err := c.client.ContainerInspect(ctx, c.name, client.ContainerInspectOptions{})
	if err != nil || inspected.Container.State.Running {
		return "", err
	}
	stream, err := c.client.ContainerLogs(ctx, c.name, client.ContainerLogsOptions{ShowStdout: true, ShowStderr: true})
	if err != nil {
		return "", err
	}
	defer stream.Close()
	var logs bytes.Buffer
	_, err = stdcopy.StdCopy(&logs, &logs, stream)
	return describeEnd(inspected.Container.State.ExitCode, logs.Bytes()), err
}

func (c apiContainer) Remove(ctx context.Context) error {
	return errors.Join(removeContainer(ctx, c.client, c.name), removeVolume(ctx, c.client, c.name))
}

// removeContainer kills the container first, since podman would give its process ten seconds.
func removeContainer(ctx context.Context, c *client.Client, name string) error {
	_, _ = c.ContainerStop(ctx, name, client.ContainerStopOptions{Timeout: new(0)})
	_, err := c.ContainerRemove(ctx, name, client.ContainerRemoveOptions{Force: true})
	return unlessNotFound(err)
}

func removeVolume(ctx context.Context, c *client.Client, name string) error {
	_, err := c.VolumeRemove(ctx, name, client.VolumeRemoveOptions{Force: true})
	return unlessNotFound(err)
}
