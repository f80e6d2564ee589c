package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/mcosim/mcosim/internal/release"
)

// version is set by the linker in release archives. Otherwise the module's version is used.
var version string

type buildInfo struct {
	Version  string   `json:"version"`
	Commit   string   `json:"commit,omitempty"`
	Go       string   `json:"go"`
	Platform string   `json:"platform"`
	Releases []string `json:"releases"`
}

func (a *app) versionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "version",
		Short:             "Print the version, and the releases that it knows",
		Example:           "  mcosim version\n  mcosim version -o json",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := addOutputFlag(command, formatText, formatJSON)
	command.RunE = a.action(func(context.Context, []string) error {
		info := thisBuild()
		return show(a, output, info, func(w io.Writer, _ bool) error {
			_, err := fmt.Fprintf(w, "mcosim %s (%s, %s)\nOpenShift releases %s to %s\n",
				info.Version, info.Go, info.Platform, info.Releases[0], info.Releases[len(info.Releases)-1])
			return err
		})
	})
	return command
}

func thisBuild() buildInfo {
	info := buildInfo{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Releases: release.Names()}
	if build, ok := debug.ReadBuildInfo(); ok {
		info.Version = cmp.Or(info.Version, build.Main.Version)
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				info.Commit = setting.Value
			}
		}
	}
	info.Version = cmp.Or(info.Version, "(devel)")
	return info
}
