package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"github.com/mcosim/mcosim/harness/internal/infra/owner"
)

type docker struct {
	owner    *owner.Owner
	provider *testcontainers.DockerProvider
	client   client.APIClient
	cleanup  *owner.Cleanup
}

// DockerCLI returns the docker client, pinned to the socket that DOCKER_HOST
// names or else to the first usual one.
func DockerCLI() (cli CLI, socket string, err error) {
	socket, err = findSocket("DOCKER_HOST", "/var/run/docker.sock",
		filepath.Join("/", os.Getenv("XDG_RUNTIME_DIR"), "docker.sock"),
		filepath.Join("/", os.Getenv("HOME"), ".docker", "run", "docker.sock"),
		filepath.Join("/", os.Getenv("HOME"), ".docker", "desktop", "docker.sock"))
	if err == nil && socket == "" {
		err = fmt.Errorf("docker: socket %w, and DOCKER_HOST is not set", ErrAbsent)
	}
	return CLI{Name: Docker, Env: []string{"DOCKER_HOST=unix://" + socket, "DOCKER_CONTEXT="}}, socket, err
}

// OpenDocker connects to Docker through testcontainers.
func OpenDocker(ctx context.Context, o *owner.Owner) (Engine, error) {
	cli, socket, err := DockerCLI()
	if err != nil {
		return nil, err
	}
	if err := pingDocker(ctx, socket); err != nil {
		return nil, err
	}
	provider, err := newProvider(socket)
	if err != nil {
		return nil, err
	}
	cleanup, err := o.Defer(cli.RemovalScript(owner.Label + "=" + o.ID()))
	if err != nil {
		return nil, errors.Join(err, provider.Close())
	}
	return &docker{owner: o, provider: provider, client: provider.Client(), cleanup: cleanup}, nil
}

// pingDocker comes first because testcontainers connects without a deadline.
func pingDocker(ctx context.Context, socket string) error {
	c, err := client.New(client.WithHost("unix://" + socket))
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = c.Ping(ctx, client.PingOptions{})
	return err
}

func (d *docker) Close(ctx context.Context) error {
	err := d.RemoveOwned(ctx, func(id string) bool { return id == d.owner.ID() })
	if err == nil {
		d.cleanup.Dismiss()
	}
	return errors.Join(err, d.provider.Close())
}

func (d *docker) HasImage(ctx context.Context, name string) (bool, error) {
	_, err := d.client.ImageInspect(ctx, name)
	return err == nil, unlessNotFound(err)
}

func unlessNotFound(err error) error {
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

func (d *docker) Import(ctx context.Context, name string, archive io.Reader) error {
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
	return fmt.Errorf("docker did not import %s: %s", name, messages)
}

func (d *docker) Create(ctx context.Context, spec Spec) (Container, error) {
	// testcontainers would pull a missing image, so it is given the local ID.
	image, err := d.client.ImageInspect(ctx, spec.Image)
	if err != nil {
		return nil, err
	}
	labels := map[string]string{owner.Label: d.owner.ID()}
	volume, err := d.client.VolumeCreate(ctx, client.VolumeCreateOptions{Name: spec.Name, Labels: labels})
	if err != nil {
		return nil, err
	}
	created, err := d.provider.CreateContainer(ctx, testcontainers.ContainerRequest{
		Name: spec.Name, Image: image.ID, Cmd: spec.Command, Env: spec.Env, Labels: labels,
		HostConfigModifier: func(host *container.HostConfig) {
			host.NetworkMode = "host"
			host.CapDrop = []string{"ALL"}
			host.Mounts = []mount.Mount{{Type: mount.TypeVolume, Source: spec.Name, Target: spec.Disk}}
			for target, source := range spec.Mounts {
				host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeBind, Source: source, Target: target, ReadOnly: true})
			}
			if len(spec.Mounts) > 0 {
				host.NetworkMode, host.CapAdd, host.SecurityOpt = "none", rootCapabilities, []string{"label=disable"}
			}
		},
	})
	if err != nil {
		return nil, err
	}
	return dockerContainer{created, spec.Name, volume.Volume.Mountpoint}, nil
}

func (d *docker) RemoveOwned(ctx context.Context, match func(id string) bool) error {
	owned := client.Filters{}.Add("label", owner.Label)
	containers, err := d.client.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: owned})
	errs := []error{err}
	for _, item := range containers.Items {
		if match(item.Labels[owner.Label]) {
			_, err := d.client.ContainerRemove(ctx, item.ID, client.ContainerRemoveOptions{Force: true})
			errs = append(errs, unlessNotFound(err))
		}
	}
	volumes, err := d.client.VolumeList(ctx, client.VolumeListOptions{Filters: owned})
	errs = append(errs, err)
	for _, item := range volumes.Items {
		if match(item.Labels[owner.Label]) {
			_, err := d.client.VolumeRemove(ctx, item.Name, client.VolumeRemoveOptions{Force: true})
			errs = append(errs, unlessNotFound(err))
		}
	}
	return errors.Join(errs...)
}

type dockerContainer struct {
	testcontainers.Container
	volume, volumeDir string
}

func (c dockerContainer) VolumeDir() string { return c.volumeDir }

func (c dockerContainer) Restart(ctx context.Context) error {
	if err := c.Stop(ctx, new(time.Duration)); err != nil {
		return err
	}
	return c.Start(ctx)
}

func (c dockerContainer) Ended(ctx context.Context) (string, error) {
	state, err := c.State(ctx)
	if err != nil || state.Running {
		return "", err
	}
	stream, err := c.Logs(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	logs, err := io.ReadAll(stream)
	return describeEnd(state.ExitCode, logs), err
}

func (c dockerContainer) Remove(ctx context.Context) error {
	return c.Terminate(ctx, testcontainers.StopContext(ctx), testcontainers.StopTimeout(0), testcontainers.RemoveVolumes(c.volume))
}
