package upstream

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheUnitGivesTheCommandLines(t *testing.T) {
	const podman = "ExecStart=/usr/bin/podman run --rm -v /:/rootfs --entrypoint machine-config-daemon 'image' "
	for unit, want := range map[string]string{
		podman + "first --nics\n" + podman + "first \\\n  --new":    "false [first --nics]; false [first --new]; <nil>",
		"ExecStart=/run/bin/machine-config-daemon first":            "true [first]; <nil>",
		"ExecStartPre=/run/bin/machine-config-daemon\nExecStart=/a": "<nil>",
		strings.Replace(podman, "/rootfs", "/host", 1) + "first":    "this is no container with the host at /rootfs",
	} {
		var got strings.Builder
		all, err := unitInvocations([]byte("[Service]\n" + unit + "\n"))
		for _, i := range all {
			fmt.Fprintf(&got, "%t %v; ", i.onHost, i.Args)
		}
		if fmt.Fprint(&got, err); !strings.HasPrefix(got.String(), want) {
			t.Errorf("%s\ngives %s, want %s", unit, &got, want)
		}
	}
}
