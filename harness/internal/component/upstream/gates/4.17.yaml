# The feature gates of 4.17, from features.md in openshift/api (Apache-2.0).
default: [AdminNetworkPolicy, AlibabaPlatform, AzureWorkloadIdentity, BareMetalLoadBalancer, BuildCSIVolumes, CloudDualStackNodeIPs,
  ClusterAPIInstallAWS, ClusterAPIInstallNutanix, ClusterAPIInstallOpenStack, ClusterAPIInstallVSphere,
  DisableKubeletCloudCredentialProviders, ExternalCloudProvider, ExternalCloudProviderAzure, ExternalCloudProviderExternal,
  ExternalCloudProviderGCP, HardwareSpeed, KMSv1, ManagedBootImages, MetricsServer, NetworkDiagnosticsConfig, NetworkLiveMigration,
  NodeDisruptionPolicy, OpenShiftPodSecurityAdmission, PrivateHostedZoneAWS, VSphereControlPlaneMachineSet, VSphereDriverConfiguration,
  VSphereStaticIPs, ValidatingAdmissionPolicy]
techPreview: [AutomatedEtcdBackup, BootcNodeManagement, CSIDriverSharedResource, ChunkSizeMiB, ClusterAPIInstallAzure,
  ClusterAPIInstallGCP, ClusterAPIInstallPowerVS, ClusterMonitoringConfig, DNSNameResolver, DynamicResourceAllocation, EtcdBackendQuota,
  Example, ExternalOIDC, ExternalRouteCertificate, GCPClusterHostedDNS, GCPLabelsTags, IngressControllerLBSubnetsAWS, InsightsConfig,
  InsightsConfigAPI, InsightsOnDemandDataGather, InstallAlternateInfrastructureAWS, MachineAPIProviderOpenStack, MachineConfigNodes,
  ManagedBootImagesAWS, MaxUnavailableStatefulSet, MetricsCollectionProfiles, MixedCPUsAllocation, MultiArchInstallAWS,
  MultiArchInstallGCP, NetworkSegmentation, NewOLM, NodeSwap, OnClusterBuild, PersistentIPsForVirtualization, PinnedImages,
  PlatformOperators, RouteExternalCertificate, ServiceAccountTokenNodeBinding, SetEIPForNLBIngressController, SignatureStores,
  SigstoreImageVerification, TranslateStreamCloseWebsocketRequests, UpgradeStatus, VSphereMultiVCenters, VolumeGroupSnapshot]
devPreview: [AutomatedEtcdBackup, BootcNodeManagement, CSIDriverSharedResource, ChunkSizeMiB, ClusterAPIInstallAzure,
  ClusterAPIInstallGCP, ClusterAPIInstallPowerVS, ClusterMonitoringConfig, DNSNameResolver, DynamicResourceAllocation, EtcdBackendQuota,
  Example, ExternalOIDC, ExternalRouteCertificate, GCPClusterHostedDNS, GCPLabelsTags, GatewayAPI, IngressControllerLBSubnetsAWS,
  InsightsConfig, InsightsConfigAPI, InsightsOnDemandDataGather, InstallAlternateInfrastructureAWS, MachineAPIProviderOpenStack,
  MachineConfigNodes, ManagedBootImagesAWS, MaxUnavailableStatefulSet, MetricsCollectionProfiles, MixedCPUsAllocation,
  MultiArchInstallAWS, MultiArchInstallGCP, NetworkSegmentation, NewOLM, NodeSwap, OnClusterBuild, PersistentIPsForVirtualization,
  PinnedImages, PlatformOperators, RouteExternalCertificate, ServiceAccountTokenNodeBinding, SetEIPForNLBIngressController,
  SignatureStores, SigstoreImageVerification, TranslateStreamCloseWebsocketRequests, UpgradeStatus, VSphereMultiVCenters,
  VolumeGroupSnapshot]
inNoSet: [ClusterAPIInstall, ClusterAPIInstallIBMCloud, EventedPLEG, MachineAPIMigration,
  MachineAPIOperatorDisableMachineHealthCheckController, MultiArchInstallAzure]
