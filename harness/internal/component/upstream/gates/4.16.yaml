# The feature gates of 4.16, from features.md in openshift/api (Apache-2.0).
default: [AdminNetworkPolicy, AlibabaPlatform, AzureWorkloadIdentity, BareMetalLoadBalancer, BuildCSIVolumes, CloudDualStackNodeIPs,
  DisableKubeletCloudCredentialProviders, ExternalCloudProvider, ExternalCloudProviderAzure, ExternalCloudProviderExternal,
  ExternalCloudProviderGCP, KMSv1, NetworkLiveMigration, OpenShiftPodSecurityAdmission, PrivateHostedZoneAWS,
  VSphereControlPlaneMachineSet, VSphereStaticIPs]
techPreview: [AutomatedEtcdBackup, CSIDriverSharedResource, DNSNameResolver, DynamicResourceAllocation, Example, ExternalOIDC,
  ExternalRouteCertificate, GCPClusterHostedDNS, GCPLabelsTags, GatewayAPI, HardwareSpeed, ImagePolicy, InsightsConfig,
  InsightsConfigAPI, InsightsOnDemandDataGather, InstallAlternateInfrastructureAWS, MachineAPIProviderOpenStack, MachineConfigNodes,
  ManagedBootImages, MaxUnavailableStatefulSet, MetricsCollectionProfiles, MetricsServer, MixedCPUsAllocation, NetworkDiagnosticsConfig,
  NewOLM, NodeDisruptionPolicy, NodeSwap, OnClusterBuild, PinnedImages, PlatformOperators, RouteExternalCertificate,
  ServiceAccountTokenNodeBinding, ServiceAccountTokenNodeBindingValidation, ServiceAccountTokenPodNodeInfo, SignatureStores,
  SigstoreImageVerification, TranslateStreamCloseWebsocketRequests, UpgradeStatus, VSphereDriverConfiguration,
  ValidatingAdmissionPolicy, VolumeGroupSnapshot]
devPreview: [AutomatedEtcdBackup, CSIDriverSharedResource, DNSNameResolver, DynamicResourceAllocation, Example, ExternalOIDC,
  ExternalRouteCertificate, GCPClusterHostedDNS, GCPLabelsTags, GatewayAPI, HardwareSpeed, ImagePolicy, InsightsConfig,
  InsightsConfigAPI, InsightsOnDemandDataGather, InstallAlternateInfrastructureAWS, MachineAPIProviderOpenStack, MachineConfigNodes,
  ManagedBootImages, MaxUnavailableStatefulSet, MetricsCollectionProfiles, MetricsServer, MixedCPUsAllocation, NetworkDiagnosticsConfig,
  NewOLM, NodeDisruptionPolicy, NodeSwap, OnClusterBuild, PinnedImages, PlatformOperators, RouteExternalCertificate,
  ServiceAccountTokenNodeBinding, ServiceAccountTokenNodeBindingValidation, ServiceAccountTokenPodNodeInfo, SignatureStores,
  SigstoreImageVerification, TranslateStreamCloseWebsocketRequests, UpgradeStatus, VSphereDriverConfiguration,
  ValidatingAdmissionPolicy, VolumeGroupSnapshot]
inNoSet: [ClusterAPIInstall, ClusterAPIInstallAWS, ClusterAPIInstallAzure, ClusterAPIInstallGCP, ClusterAPIInstallIBMCloud,
  ClusterAPIInstallNutanix, ClusterAPIInstallOpenStack, ClusterAPIInstallPowerVS, ClusterAPIInstallVSphere, EventedPLEG,
  MachineAPIOperatorDisableMachineHealthCheckController]
