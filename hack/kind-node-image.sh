#!/usr/bin/env bash
# Assemble a node image for kind in podman, on a host that reaches no image registry.
#
#   hack/kind-node-image.sh
#   MCOSIM_KIND_IMAGE=localhost/kind-node:local mcosim run --backend kind ...
#
# Needs root, podman, debootstrap, gcc and go.
#   IMAGE     tag to create                            (localhost/kind-node:local)
#   WORK      cache folder, reused between runs        (kind-node-image in mcosim's cache)
#   KUBE_BIN  kubeadm, kubelet, kube-apiserver, ...    (installed with micromamba)
#   ETCD      a static etcd that suits that kubeadm    (built from its Go module)
#   MIRROR    Debian mirror                            (debootstrap's)
#
# The node has no systemd: a shell script supervises containerd and the kubelet.
# It is for cgroup v1 hosts only, and has no CoreDNS and no volume provisioner.
set -euo pipefail

IMAGE=${IMAGE:-localhost/kind-node:local}
WORK=${WORK:-${MCOSIM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mcosim}/kind-node-image}
mkdir -p "$WORK"
WORK=$(realpath "$WORK")
say() { echo "[${SECONDS}s] $*" >&2; }

exec 9>"$WORK/lock"
flock 9

if [[ -z ${KUBE_BIN:-} ]]; then
  KUBE_BIN=$WORK/kubernetes/bin
  if [[ ! -e $WORK/kubernetes.done ]]; then
    say "Kubernetes"
    rm -rf "$WORK/kubernetes"
    micromamba create --yes --quiet --prefix "$WORK/kubernetes" --override-channels --channel conda-forge \
      kubernetes-{server,client,node}=1.34.3 >/dev/null
    touch "$WORK/kubernetes.done"
  fi
fi

version=$("$KUBE_BIN/kubeadm" version -o short)
# These are only names: kubeadm puts them in its manifests, so the local image must carry them.
mapfile -t names < <("$KUBE_BIN/kubeadm" config images list --kubernetes-version "$version" | grep -v coredns)
pause_name=$(printf '%s\n' "${names[@]}" | grep /pause:)
etcd_version=$(printf '%s\n' "${names[@]}" | sed -n 's|.*/etcd:\([0-9.]*\).*|v\1|p')

base=$WORK/base
if [[ ! -e $base.done ]]; then
  say "Debian base"
  rm -rf --one-file-system "$base"
  debootstrap --variant=minbase \
    --include=containerd,runc,containernetworking-plugins,iptables,iproute2,procps,catatonit \
    bookworm "$base" ${MIRROR:+"$MIRROR"} >"$WORK/debootstrap.log"
  rm -rf "$base"/var/cache/apt/* "$base"/var/lib/apt/lists/* "$base"/usr/share/{doc,man,locale}
  rm -f "$base"/etc/{resolv.conf,hostname,apt/sources.list}
  touch "$base.done"
fi

if [[ -z ${ETCD:-} ]]; then
  ETCD=$WORK/etcd-$etcd_version
  if [[ ! -x $ETCD ]]; then
    say "etcd $etcd_version"
    rm -rf "$WORK/etcd-src" && mkdir "$WORK/etcd-src"
    (
      cd "$WORK/etcd-src"
      export GOWORK=off CGO_ENABLED=0
      go mod init etcdbuild
      go get "go.etcd.io/etcd/server/v3@$etcd_version"
      go build -mod=mod -p 2 -ldflags='-s -w' -o "$ETCD" go.etcd.io/etcd/server/v3
    ) >"$WORK/etcd.log" 2>&1 || { tail "$WORK/etcd.log" >&2; exit 1; }
  fi
fi

say "control-plane image"
# One image holds every component; the node tags it once per name.
cp_root=$WORK/control-plane
rm -rf "$cp_root" && mkdir -p "$cp_root"/{usr/local/bin,tmp}
cp "$KUBE_BIN"/kube-{apiserver,controller-manager,scheduler} "$cp_root/usr/local/bin/"
cp "$ETCD" "$cp_root/usr/local/bin/etcd"
gcc -Os -static -s -x c -o "$cp_root/pause" - <<'C'
#include <signal.h>
#include <unistd.h>
static void quit(int s) { (void)s; _exit(0); }
int main(void) {
  signal(SIGTERM, quit); signal(SIGINT, quit); signal(SIGCHLD, SIG_IGN);
  for (;;) pause();
}
C
# kube-proxy runs iptables, so both go in, with the libraries they load.
cp "$KUBE_BIN/kube-proxy" "$cp_root/usr/local/bin/"
multi=/usr/sbin/xtables-nft-multi
libs=$(chroot "$base" sh -c "ldd $multi /usr/lib/*/xtables/*.so" | awk '!/:$/ { for (i = 1; i <= NF; i++) if ($i ~ /^\//) print $i }' | sort -u)
# shellcheck disable=SC2086
chroot "$base" sh -c 'tar -ch "$@" /usr/lib/*/xtables 2>/dev/null' sh $multi $libs | tar -x -C "$cp_root"
for t in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "$cp_root/usr/sbin/$t"; done

root=$WORK/root
rm -rf "$root" && cp -a "$base" "$root"
mkdir -p "$root"/{kind/manifests,etc/containerd,etc/cni/net.d,etc/kubernetes/manifests,usr/local/libexec}
cp_image=localhost/kind-control-plane:$version
tar -C "$cp_root" -c . | podman import -q --change 'ENTRYPOINT ["/pause"]' \
  --change 'ENV PATH=/usr/local/bin:/usr/sbin' - "$cp_image" >/dev/null
podman save -q --format docker-archive -o "$root/kind/control-plane.tar" "$cp_image"
podman rmi "$cp_image" >/dev/null
printf '%s\n' "$cp_image" "${names[@]}" >"$root/kind/image-names"

say "node files"
cp "$KUBE_BIN"/{kubelet,kubectl} "$root/usr/local/bin/"
cp "$KUBE_BIN/kubeadm" "$root/usr/local/libexec/"
printf %s "$version" >"$root/kind/version"

cat >"$root/usr/local/bin/kubeadm" <<'SH'
#!/bin/sh
# There is no CoreDNS image, so leave that add-on out rather than let it try to pull.
if [ "$1" = init ] && ! grep -q addon/coredns /kind/kubeadm.conf; then
  sed -i '0,/^skipPhases:/s||&\n- addon/coredns|' /kind/kubeadm.conf
fi
exec /usr/local/libexec/kubeadm "$@"
SH

# kind applies both manifests and fails on an empty one.
cat >"$root/kind/manifests/default-cni.yaml" <<'YAML'
apiVersion: v1
kind: ConfigMap
metadata: {name: local-cni, namespace: kube-system}
data: {note: "static ptp network; pods on different nodes cannot reach each other"}
YAML
cat >"$root/kind/manifests/default-storage.yaml" <<'YAML'
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard}
provisioner: kubernetes.io/no-provisioner
YAML

cat >"$root/etc/cni/net.d/10-local.conflist" <<'JSON'
{"cniVersion": "0.4.0", "name": "local", "plugins": [
  {"type": "ptp", "ipMasq": true,
   "ipam": {"type": "host-local", "dataDir": "/run/cni-ipam", "subnet": "10.244.0.0/24",
            "routes": [{"dst": "0.0.0.0/0"}]}}]}
JSON

cat >"$root/etc/containerd/config.toml" <<TOML
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$pause_name"
  # Without CAP_SYS_RESOURCE a pod cannot be given a negative OOM score.
  restrict_oom_score_adj = true
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".containerd]
  snapshotter = "overlayfs"
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
  conf_dir = "/etc/cni/net.d"
TOML

cat >"$root/usr/local/bin/node-init" <<'SH'
#!/bin/bash
set -euo pipefail
trap 'exit 0' TERM INT

if [[ $(stat -fc %T /sys/fs/cgroup) == cgroup2fs ]]; then
  echo "this image supports cgroup v1 hosts only" >&2
  exit 1
fi
if grep -qv ':/$' <(grep -E ':(memory|pids):' /proc/self/cgroup); then
  echo "refusing to run outside a private cgroup namespace" >&2
  exit 1
fi
mount --make-rshared /

# The kubelet writes these settings, and they are not namespaced. Show it
# private files holding the values it wants, so that the host keeps its own.
mkdir -p /run/sysctl
for kv in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  key=${kv%=*}
  echo "${kv#*=}" >"/run/sysctl/${key//\//.}"
  mount --bind "/run/sysctl/${key//\//.}" "/proc/sys/$key"
done

# kind configures cgroupRoot: /kubelet, which must exist in every hierarchy.
for dir in $(findmnt -rn -t cgroup -o TARGET | sort -u); do
  mkdir -p "$dir/kubelet"
  if [[ -e $dir/cpuset.cpus ]]; then
    cat "$dir/cpuset.cpus" >"$dir/kubelet/cpuset.cpus"
    cat "$dir/cpuset.mems" >"$dir/kubelet/cpuset.mems"
  fi
done
[[ -s /etc/machine-id ]] || tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
mkdir -p /var/log

# kind waits for these words in the container's log before it goes on.
echo "detected cgroup v1"

while :; do containerd >>/var/log/containerd.log 2>&1 || true; sleep 1; done &
until [[ -S /run/containerd/containerd.sock ]]; do sleep 0.1; done
if [[ ! -e /var/lib/images-imported ]]; then
  ctr -n k8s.io images import /kind/control-plane.tar
  xargs ctr -n k8s.io images tag --force </kind/image-names
  touch /var/lib/images-imported
fi

while :; do
  if [[ -s /var/lib/kubelet/config.yaml && -s /var/lib/kubelet/kubeadm-flags.env ]]; then
    . /var/lib/kubelet/kubeadm-flags.env
    kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
      --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \
      $KUBELET_KUBEADM_ARGS --cgroup-driver=cgroupfs >>/var/log/kubelet.log 2>&1 || true
  fi
  sleep 0.5
done &
wait
SH
chmod +x "$root"/usr/local/bin/{kubeadm,node-init}

say "import"
tar -C "$root" -c . | podman import -q \
  --change 'ENTRYPOINT ["/usr/bin/catatonit", "--", "/usr/local/bin/node-init"]' \
  --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$IMAGE" >/dev/null
rm -rf "$root" "$cp_root"
say "built $IMAGE"
