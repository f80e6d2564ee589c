package kubelet

import (
	"regexp"
	"strings"
	"testing"

	"github.com/mcosim/mcosim/fakenode"
	"github.com/mcosim/mcosim/internal/machine"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/internal/release"
)

func TestCommandsActOnTheNode(t *testing.T) {
	for name, disk := range map[string]fakenode.Disk{"memory": fakenode.MemoryDisk(), "folder": must.Get(fakenode.OpenDisk(t.TempDir()))} {
		t.Run(name, func(t *testing.T) {
			defer disk.Close()
			node := fakenode.PowerOn(machine.Spec{Name: "n", Image: *must.Get(release.LoadBootImage("4.20"))}, fakenode.Hardware{Disk: disk})
			must.Get(node.Step(t.Context(), machine.StepRequest{}))
			for _, step := range steps {
				var out strings.Builder
				sh := &shell{dir: "/", send: func(c machine.Command) (machine.Output, error) { return node.Exec(t.Context(), c) }}
				code := sh.run([]string{"/bin/bash", "-c", step.script}, streams{strings.NewReader(step.stdin), &out, &out})
				if code != step.code || !regexp.MustCompile(`^(?s:`+step.want+`)$`).MatchString(out.String()) {
					t.Errorf("%s\ngave %d and %q, want %d and %q", step.script, code, &out, step.code, step.want)
				}
			}
		})
	}
}

// Each step finds the disk as the earlier steps have left it.
var steps = []struct {
	script, stdin, want string
	code                int
}{
	{script: `printf 'a\n%s' b > /rootfs/etc/x; printf bad >> /rootfs/etc/x; chroot /rootfs cat etc/x`, want: "a\nbbad"},
	{script: `sed -e s/bad//g -i /rootfs/etc/x && sed 's/\(b\)/&\1$/' /rootfs/etc/x`, want: `a\nbb\$`},
	{script: `grep ^core: /rootfs/etc/shadow | head -1`, want: `core:\*:+\n`},
	{script: `grep 'a|b' /rootfs/etc/x || grep -E 'z|b' < /rootfs/etc/x`, want: "b\n"},
	{script: `grep a /rootfs/absent`, want: ".*No such file or directory\n", code: 2},
	{script: `cat > /rootfs/etc/x; tail -n 1 /rootfs/etc/x`, stdin: "1\n2\n", want: "2\n"},
	{script: "cat >/rootfs/etc/y <<END\n$(hostname)\nEND\ncat /rootfs/etc/[xy]", want: "1\n2\nn\n"},
	{script: `chmod 600 /rootfs/etc/x; echo >> /rootfs/etc/x; stat --format='%U %G %a' /rootfs/etc/x /rootfs/etc`, want: "root root 600\nroot root 755\n"},
	{script: `mkdir -p /rootfs/a/b; touch /rootfs/a/c; ls / /rootfs/a`, want: "/:\nrootfs\n/rootfs/a:\nb\nc\n"},
	{script: `rm /rootfs/a`, want: ".*Is a directory\n", code: 1},
	{script: `rm -rf /rootfs/a /rootfs/absent; ls /rootfs/a 2>&1`, want: ".*No such file or directory\n", code: 1},
	{script: `cat /rootfs/proc/cmdline /proc/uptime`, want: `console=[^\n]*\n\d+\.\d\d 0.00\n`},
	{script: `journalctl -b`, want: `\S+ Boot .*`},
	{script: `rpm -qa 'kernel-c*' usbguard; rpm -q kernel usbguard`, want: "kernel-core\nkernel\npackage usbguard is not installed\n", code: 1},
	{script: `systemctl is-active iscsid; systemctl enable iscsid; systemctl show iscsid -p ActiveState`, want: "inactive\nActiveState=active\n"},
	{script: `systemctl show absent`, want: ".*NoSuchUnit.*LoadState=not-found.*"},
	{script: `sh`, stdin: "chroot /rootfs\ncd etc\nif\ttrue\nthen :; fi 2>/dev/null\npwd\nexit 3\necho $? 'a\nb'", want: "/etc\n3 a\nb\n"},
	{script: `echo 'open`, want: "sh: .*quote.*", code: 1},

	{script: `curl example.com > /rootfs/etc/y; cat /rootfs/etc/y`, want: ".*not know this command: curl example.com\nn\n"},
	{script: `curl example.com | cat`, want: ".*curl.*", code: 127},
	{script: `ls -R /rootfs`, want: ".*ls -R /rootfs\n", code: 127},
	{script: `for i in 1; do true; done`, want: ".*syntax: for i .*", code: 127},
	{script: `cat /etc/passwd /rootfs/../../etc/passwd`, want: "(cat: [^\n]*No such file or directory\n){2}", code: 1},
	{script: `touch /rootfs/usr/bin/x /rootfs/proc/cmdline`, want: "(touch: [^\n]*Read-only file system\n){2}", code: 1},
	{script: `rm -rf /`, want: ".*dangerous.*", code: 1},
	{script: `rm -rf --no-preserve-root / 2>/dev/null; ls /rootfs`, want: "usr\nvar\n"},
}
