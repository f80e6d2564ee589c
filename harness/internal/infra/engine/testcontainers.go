package engine

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/log"
)

// pinnedRuntime tells testcontainers where the engine is. Left to itself, it
// would try other sockets, and take the default gateway for the engine's host.
type pinnedRuntime struct{ socket string }

func (r pinnedRuntime) Initialize(context.Context) (testcontainers.RuntimeConfig, error) {
	return testcontainers.RuntimeConfig{
		DockerHost:       "unix://" + r.socket,
		DockerSocketPath: r.socket,
		PublishedHost:    "127.0.0.1",
	}, nil
}

// newProvider returns a provider for the engine at socket. The library's
// settings are for the whole process and fixed at its first use, so if the
// program has used it already, they are only checked.
func newProvider(socket string) (*testcontainers.DockerProvider, error) {
	const name = "mcosim"
	if testcontainers.RegisterProvider(name, func() testcontainers.RuntimeProvider { return pinnedRuntime{socket} }) == nil {
		log.SetDefault(log.NewNoopLogger())
		defer setenv("TESTCONTAINERS_PROVIDER", name)()
		// Ryuk would have to be pulled, and the owner does its job.
		defer setenv("TESTCONTAINERS_RYUK_DISABLED", "true")()
	}
	if config := testcontainers.ReadConfig().Config; !config.RyukDisabled {
		return nil, errors.New("this program has already set testcontainers up with Ryuk; set TESTCONTAINERS_RYUK_DISABLED=true")
	}
	provider, err := testcontainers.NewDockerProvider(testcontainers.WithDefaultBridgeNetwork("host"))
	if err != nil {
		return nil, err
	}
	if host := provider.Client().DaemonHost(); host != "unix://"+socket {
		return nil, errors.Join(fmt.Errorf("this program has already set testcontainers up for %s", host), provider.Close())
	}
	return provider, nil
}

func setenv(name, value string) (restore func()) {
	old, was := os.LookupEnv(name)
	_ = os.Setenv(name, value)
	return func() {
		if was {
			_ = os.Setenv(name, old)
		} else {
			_ = os.Unsetenv(name)
		}
	}
}
