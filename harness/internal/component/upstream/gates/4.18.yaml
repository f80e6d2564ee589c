# The feature gates of 4.18, from features.md in openshift/api (Apache-2.0).
default: [AWSEFSDriverVolumeMetrics, AdditionalRoutingCapabilities, AdminNetworkPolicy, AlibabaPlatform, AzureWorkloadIdentity,
  BareMetalLoadBalancer, BuildCSIVolumes, ChunkSizeMiB, CloudDualStackNodeIPs, DisableKubeletCloudCredentialProviders, GCPLabelsTags,
  HardwareSpeed, IngressControllerLBSubnetsAWS, KMSv1, ManagedBootImages, ManagedBootImagesAWS, MultiArchInstallAWS,
  MultiArchInstallGCP, NetworkDiagnosticsConfig, NetworkLiveMigration, NewOLM, NodeDisruptionPolicy, OpenShiftPodSecurityAdmission,
  PrivateHostedZoneAWS, SetEIPForNLBIngressController, VSphereControlPlaneMachineSet, VSphereDriverConfiguration, VSphereMultiVCenters,
  VSphereStaticIPs, ValidatingAdmissionPolicy]
techPreview: [AWSClusterHostedDNS, AutomatedEtcdBackup, BootcNodeManagement, CPMSMachineNamePrefix, ClusterMonitoringConfig,
  ConsolePluginContentSecurityPolicy, DNSNameResolver, DynamicResourceAllocation, EtcdBackendQuota, Example, ExternalOIDC,
  GCPClusterHostedDNS, HighlyAvailableArbiter, ImageStreamImportMode, IngressControllerDynamicConfigurationManager, InsightsConfig,
  InsightsConfigAPI, InsightsOnDemandDataGather, InsightsRuntimeExtractor, KMSEncryptionProvider, MachineAPIProviderOpenStack,
  MachineConfigNodes, MaxUnavailableStatefulSet, MetricsCollectionProfiles, MinimumKubeletVersion, MixedCPUsAllocation,
  NetworkSegmentation, NodeSwap, NutanixMultiSubnets, OVNObservability, OnClusterBuild, PersistentIPsForVirtualization, PinnedImages,
  PlatformOperators, ProcMountType, RouteAdvertisements, RouteExternalCertificate, ServiceAccountTokenNodeBinding, SignatureStores,
  SigstoreImageVerification, TranslateStreamCloseWebsocketRequests, UpgradeStatus, UserNamespacesPodSecurityStandards,
  UserNamespacesSupport, VSphereHostVMGroupZonal, VSphereMultiNetworks, VolumeAttributesClass, VolumeGroupSnapshot]
devPreview: [AWSClusterHostedDNS, AutomatedEtcdBackup, BootcNodeManagement, CPMSMachineNamePrefix, ClusterMonitoringConfig,
  ClusterVersionOperatorConfiguration, ConsolePluginContentSecurityPolicy, DNSNameResolver, DynamicResourceAllocation, EtcdBackendQuota,
  Example, ExternalOIDC, GCPClusterHostedDNS, GatewayAPI, HighlyAvailableArbiter, ImageStreamImportMode,
  IngressControllerDynamicConfigurationManager, InsightsConfig, InsightsConfigAPI, InsightsOnDemandDataGather, InsightsRuntimeExtractor,
  KMSEncryptionProvider, MachineAPIProviderOpenStack, MachineConfigNodes, MaxUnavailableStatefulSet, MetricsCollectionProfiles,
  MinimumKubeletVersion, MixedCPUsAllocation, NetworkSegmentation, NodeSwap, NutanixMultiSubnets, OVNObservability, OnClusterBuild,
  PersistentIPsForVirtualization, PinnedImages, PlatformOperators, ProcMountType, RouteAdvertisements, RouteExternalCertificate,
  ServiceAccountTokenNodeBinding, SignatureStores, SigstoreImageVerification, TranslateStreamCloseWebsocketRequests, UpgradeStatus,
  UserNamespacesPodSecurityStandards, UserNamespacesSupport, VSphereHostVMGroupZonal, VSphereMultiNetworks, VolumeAttributesClass,
  VolumeGroupSnapshot]
inNoSet: [ClusterAPIInstall, ClusterAPIInstallIBMCloud, EventedPLEG, MachineAPIMigration,
  MachineAPIOperatorDisableMachineHealthCheckController, MultiArchInstallAzure]
