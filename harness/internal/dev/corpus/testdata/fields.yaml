# The fields that upstream's programs carry into a rendered config or onto a node, read from its main at 7ff337a4ff.
# parity sets each field on day 0 and changes it on day 2, unless `day0` or `day2` says why not.
#
# A path leaves out list indexes, and `*` stands for one key. PATH=VALUE asks for a value that has code of its own.

# pkg/controller/common (MergeMachineConfigs, reconcile.go) and pkg/daemon
MachineConfig:
  spec.osImageURL:
  spec.baseOSExtensionsContainerImage:
  spec.kernelArguments:
  spec.kernelType=realtime:
  spec.kernelType=64k-pages:
  spec.extensions:
  spec.fips:
  spec.config.ignition.version=2.2.0:
  spec.config.ignition.version=3.2.0:
  spec.config.ignition.version=3.4.0:
  spec.config.passwd.users.name:
  spec.config.passwd.users.passwordHash:
  spec.config.passwd.users.sshAuthorizedKeys:
  spec.config.storage.files.path:
  spec.config.storage.files.mode:
  spec.config.storage.files.overwrite:
  spec.config.storage.files.user.id:
  spec.config.storage.files.user.name:
  spec.config.storage.files.group.id:
  spec.config.storage.files.group.name:
  spec.config.storage.files.contents.source:
  spec.config.storage.files.contents.compression:
  spec.config.systemd.units.name:
  spec.config.systemd.units.contents:
  spec.config.systemd.units.enabled=true:
  spec.config.systemd.units.enabled=false:
  spec.config.systemd.units.mask=true:
  spec.config.systemd.units.mask=false: {day0: There is no mask to lift yet.}
  spec.config.systemd.units.dropins.name:
  spec.config.systemd.units.dropins.contents:
  # On day 2 the controller must refuse these.
  spec.config.kernelArguments:
  spec.config.storage.directories:
  spec.config.storage.links:
  spec.config.storage.disks:
  spec.config.storage.raid:
  spec.config.storage.filesystems:
  spec.config.passwd.groups:
  spec.config.storage.files.append: {day0: The daemon cannot validate a file that was appended to.}

# pkg/controller/render, pkg/controller/node
MachineConfigPool:
  spec.machineConfigSelector:
  spec.osImageStream.name:
  spec.paused: &onlyUpdates {day0: It governs only updates.}
  spec.maxUnavailable: *onlyUpdates

# pkg/apihelpers, pkg/daemon/update.go
MachineConfiguration:
  spec.nodeDisruptionPolicy.files: *onlyUpdates
  spec.nodeDisruptionPolicy.units: *onlyUpdates
  spec.nodeDisruptionPolicy.sshkey: *onlyUpdates
  spec.nodeDisruptionPolicy.*.actions.type=None: *onlyUpdates
  spec.nodeDisruptionPolicy.*.actions.type=Drain: *onlyUpdates
  spec.nodeDisruptionPolicy.*.actions.type=Reload: *onlyUpdates
  spec.nodeDisruptionPolicy.*.actions.type=Restart: *onlyUpdates
  spec.nodeDisruptionPolicy.*.actions.type=DaemonReload: *onlyUpdates
  spec.nodeDisruptionPolicy.*.actions.type=Reboot: *onlyUpdates

# pkg/controller/kubelet-config
KubeletConfig:
  spec.machineConfigPoolSelector:
  spec.autoSizingReserved:
  spec.logLevel:
  spec.tlsSecurityProfile.type:
  spec.tlsSecurityProfile.custom.ciphers:
  spec.tlsSecurityProfile.custom.minTLSVersion:
  spec.tlsSecurityProfile.custom.groups: {day0: &unread "No program reads it yet.", day2: *unread}
  spec.kubeletConfig.maxPods: # stands for the settings that are merged as they are
  spec.kubeletConfig.protectKernelDefaults=false:
  spec.kubeletConfig.reservedSystemCPUs:
  spec.kubeletConfig.enforceNodeAllocatable:
  spec.kubeletConfig.systemReserved.cpu:
  spec.kubeletConfig.systemReserved.memory:
  spec.kubeletConfig.systemReserved.ephemeral-storage:
Node.config:
  spec.workerLatencyProfile:
  spec.cgroupMode: {day2: "From 4.19 on, v2 is the only mode."}
APIServer:
  spec.tlsSecurityProfile.custom.ciphers:
  spec.tlsSecurityProfile.custom.minTLSVersion:
FeatureGate:
  spec.featureSet: {day2: "A new set brings other CRDs and manifests, and no cluster version operator is here to apply them."}
  spec.customNoUpgrade.enabled:
  spec.customNoUpgrade.disabled:

# pkg/controller/container-runtime-config
ContainerRuntimeConfig:
  spec.machineConfigPoolSelector:
  spec.containerRuntimeConfig.logLevel:
  spec.containerRuntimeConfig.pidsLimit:
  spec.containerRuntimeConfig.logSizeMax:
  spec.containerRuntimeConfig.overlaySize:
  spec.containerRuntimeConfig.defaultRuntime:
  spec.containerRuntimeConfig.additionalLayerStores:
  spec.containerRuntimeConfig.additionalImageStores:
  spec.containerRuntimeConfig.additionalArtifactStores:
Image:
  spec.additionalTrustedCA.name:
  spec.registrySources.insecureRegistries:
  spec.registrySources.blockedRegistries:
  spec.registrySources.allowedRegistries:
  spec.registrySources.containerRuntimeSearchRegistries:
ImageContentSourcePolicy:
  spec.repositoryDigestMirrors.source:
  spec.repositoryDigestMirrors.mirrors:
ImageDigestMirrorSet:
  spec.imageDigestMirrors.source:
  spec.imageDigestMirrors.mirrors:
  spec.imageDigestMirrors.mirrorSourcePolicy=NeverContactSource:
ImageTagMirrorSet:
  spec.imageTagMirrors.source:
  spec.imageTagMirrors.mirrors:
  spec.imageTagMirrors.mirrorSourcePolicy=NeverContactSource:
ClusterImagePolicy:
  spec.scopes:
  spec.policy.rootOfTrust.policyType:
  spec.policy.rootOfTrust.publicKey.keyData:
  spec.policy.rootOfTrust.publicKey.rekorKeyData:
  spec.policy.rootOfTrust.fulcioCAWithRekor.fulcioCAData:
  spec.policy.rootOfTrust.fulcioCAWithRekor.rekorKeyData:
  spec.policy.rootOfTrust.fulcioCAWithRekor.fulcioSubject.oidcIssuer:
  spec.policy.rootOfTrust.fulcioCAWithRekor.fulcioSubject.signedEmail:
  spec.policy.rootOfTrust.pki.caRootsData:
  spec.policy.rootOfTrust.pki.caIntermediatesData:
  spec.policy.rootOfTrust.pki.pkiCertificateSubject.email:
  spec.policy.rootOfTrust.pki.pkiCertificateSubject.hostname:
  spec.policy.signedIdentity.matchPolicy=MatchRepository:
  spec.policy.signedIdentity.exactRepository.repository:
  spec.policy.signedIdentity.remapIdentity.prefix:
  spec.policy.signedIdentity.remapIdentity.signedPrefix:
ImagePolicy:
  metadata.namespace:
  spec.scopes:
  spec.policy: # shares its code with ClusterImagePolicy
CRIOCredentialProviderConfig:
  spec.matchImages: {day0: "Bootstrap ignores it, which is the open bug day0-credential-provider-ignored."}

# pkg/operator (render.go, sync.go), pkg/controller/template and templates/
Proxy: # through its status, which the installer and the network operator derive
  spec.httpProxy:
  spec.httpsProxy:
  spec.noProxy:
  spec.trustedCA.name:
Network:
  spec.serviceNetwork: &installOnly {day2: It is fixed once the cluster is installed.}
  spec.networkType: {day2: The operator reads the status instead.}
  status.networkType: &noStatusYet {day0: The network operator has not run yet.}
  status.migration.networkType: *noStatusYet
  status.migration.mtu.machine.from: *noStatusYet
  status.migration.mtu.machine.to: *noStatusYet
  status.migration.mtu.network.to: *noStatusYet
DNS:
  spec.baseDomain: *installOnly
Infrastructure:
  status.apiServerInternalURI: *installOnly
  status.controlPlaneTopology=HighlyAvailable: *installOnly
  status.controlPlaneTopology=SingleReplica: *installOnly
  status.controlPlaneTopology=DualReplica: &otherTopology {<<: *installOnly, day0: mcosim does not install this topology.}
  status.controlPlaneTopology=HighlyAvailableArbiter: *otherTopology
  status.controlPlaneTopology=External: *otherTopology
  status.platformStatus.type: *installOnly
  status.platformStatus.external.cloudControllerManager.state=External: &immutable {day2: The CRD makes it immutable.}
  status.platformStatus.*.apiServerInternalIPs:
  status.platformStatus.*.ingressIPs:
  status.platformStatus.*.loadBalancer.type=UserManaged: *immutable
  status.platformStatus.*.dnsRecordsType:
  status.platformStatus.*.cloudLoadBalancerConfig.dnsType=ClusterHosted: *immutable
  status.platformStatus.*.cloudLoadBalancerConfig.clusterHosted.apiIntLoadBalancerIPs:
  status.platformStatus.*.cloudLoadBalancerConfig.clusterHosted.apiLoadBalancerIPs:
  status.platformStatus.*.cloudLoadBalancerConfig.clusterHosted.ingressLoadBalancerIPs:
Secret/openshift-config/pull-secret:
  data:
ConfigMap/openshift-config/user-ca-bundle:
  data.ca-bundle.crt:
ConfigMap/openshift-config/cloud-provider-config:
  data.config:
  data.ca-bundle.pem:
ConfigMap/openshift-config-managed/image-registry-ca:
  data: {day0: The image registry has not run yet.}
ConfigMap/openshift-machine-config-operator/machine-config-operator-images:
  data: &payload {day2: It changes only with the payload.}
ConfigMap/openshift-machine-config-operator/machine-config-osimageurl:
  data: *payload

# pkg/controller/build, pkg/controller/internalreleaseimage
MachineOSConfig:
  spec: {day0: &noBuilds "mcosim runs no image build.", day2: *noBuilds}
InternalReleaseImage:
  spec: {day0: &noRegistry "A fake node runs no registry.", day2: *noRegistry}
