package shim

// imageCommands are about container images, of which the host has none. A daemon unpacks the
// extensions image at each OS update, and opens it only through commands that are refused.
var imageCommands = []command{
	// Without a recent skopeo, a daemon updates the OS from a container, which this host cannot run.
	{"skopeo --version", prints("skopeo version 1.22.2\n")},
	{"podman images --format=json --filter *", prints("[]\n")},
	{"podman images -q --filter *", prints("")},
	{"podman pull -q *", inert},
	{"podman pull -q --authfile * *", inert},
	{"podman inspect --type=image *", prints(`[{"Labels": {"com.coreos.ostree-commit": "0123456789abcdef"}}]`)},
	{"podman rmi *", inert},
	{"nice -- ionice -c 3 oc image extract --path * *", inert},
	{"nice -- ionice -c 3 oc image extract --path * --registry-config * *", inert},
	{"nice -- ionice -c 3 podman pull -q *", inert},
	{"nice -- ionice -c 3 podman pull -q --authfile * *", inert},
	{"podman create --net=none --annotation=org.openshift.machineconfigoperator.pivot=true --name * *", prints("0123456789ab\n")},
	{"nice -- ionice -c 3 podman cp * *", inert},
	{"chcon -R -t var_run_t *", inert},
	{"podman kill *", inert},
	{"podman rm -f *", inert},
}
