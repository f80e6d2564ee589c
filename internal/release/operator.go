package release

// Operator is how the in-cluster controllers behave.
type Operator struct {
	// Sync is what the operator does and waits for in each pass.
	Sync OperatorSync `json:"sync"`
	// Status is how the operator fills in its ClusterOperator.
	Status OperatorStatus `json:"status"`
	// Messages are the operator's texts. A name in braces is replaced by its value.
	Messages OperatorMessages `json:"messages"`
	// Producers is how the controllers that run producers look after their output.
	Producers ProducerControllers `json:"producers"`
	// Render is how the render controller behaves.
	Render RenderController `json:"render"`
	// Rollout is how the node controller picks nodes and reports on pools.
	Rollout RolloutController `json:"rollout"`
}

// OperatorSync is what the operator does and waits for in each pass.
type OperatorSync struct {
	// NotUpdated lists fields of the ControllerConfig's spec that are set when it
	// is created and left out of every update.
	NotUpdated []ControllerConfigField `json:"notUpdated" jsonschema:"enum=additionalTrustBundle,enum=baseOSContainerImage,enum=cloudProviderCAData,enum=cloudProviderConfig,enum=clusterDNSIP,enum=dns,enum=images,enum=infra,enum=ipFamilies,enum=kubeAPIServerServingCAData,enum=network,enum=networkType,enum=osImageURL,enum=proxy,enum=pullSecret,enum=rootCAData"`
	// AnyDegradedPoolBlocks makes the operator wait for a Degraded pool, before
	// any other check, even if that pool is not required for upgrades.
	AnyDegradedPoolBlocks bool `json:"anyDegradedPoolBlocks"`
	// CheckRelease makes a required pool's config also have the release's OS image
	// and version stamp, besides the controller's.
	CheckRelease bool `json:"checkRelease"`
	// TimeoutPerNode allows required pools ten minutes for each of their nodes,
	// instead of ten minutes in all.
	TimeoutPerNode bool `json:"timeoutPerNode"`
}

// ControllerConfigField is the JSON name of a field of the ControllerConfig's spec.
type ControllerConfigField string

// OperatorStatus is how the operator fills in its ClusterOperator.
type OperatorStatus struct {
	// Precreated says that the ClusterOperator exists, without versions, before
	// the operator starts. A failed install then reads "Unable to apply". Otherwise
	// the operator creates it with its versions, and it reads "Failed to resync".
	Precreated bool `json:"precreated"`
	// Unavailable says when Available is False: whenever a pass fails (anyFailure),
	// when it fails before the wait for pools (exceptPools), or never.
	Unavailable UnavailableRule `json:"unavailable" jsonschema:"enum=anyFailure,enum=exceptPools,enum=never"`
	// AvailableReason gives the Available condition a reason.
	AvailableReason bool `json:"availableReason"`
	// Upgradeable says when that condition is True: it is not reported (unset),
	// always, unless a pool is Degraded (unlessDegraded), or unless one is Degraded
	// or Updating (unlessUpdating).
	Upgradeable UpgradeableRule `json:"upgradeable" jsonschema:"enum=unset,enum=always,enum=unlessDegraded,enum=unlessUpdating"`
	// ClearDegradedEarly clears Degraded as soon as the task that failed succeeds,
	// instead of at the end of the pass.
	ClearDegradedEarly bool `json:"clearDegradedEarly"`
	// ListOutdatedPools keeps a pool in status.extension even if it has yet to
	// reach a config of this release.
	ListOutdatedPools bool `json:"listOutdatedPools"`
	// RelatedObjects are written as RESOURCE[.GROUP][/NAME].
	RelatedObjects []string `json:"relatedObjects"`
}

// UnavailableRule says when the ClusterOperator is not Available.
type UnavailableRule string

// The choices of UnavailableRule.
const (
	UnavailableOnAnyFailure UnavailableRule = "anyFailure"
	UnavailableExceptPools  UnavailableRule = "exceptPools"
	UnavailableNever        UnavailableRule = "never"
)

// UpgradeableRule says when the ClusterOperator is Upgradeable.
type UpgradeableRule string

// The choices of UpgradeableRule.
const (
	UpgradeableUnset          UpgradeableRule = "unset"
	UpgradeableAlways         UpgradeableRule = "always"
	UpgradeableUnlessDegraded UpgradeableRule = "unlessDegraded"
	UpgradeableUnlessUpdating UpgradeableRule = "unlessUpdating"
)

// OperatorMessages are the operator's texts that changed between releases. Those
// about a pool may all use {pool}, {total}, {ready}, {updated}, {unavailable},
// {degraded} (a count), {isDegraded}, {degradedMessage}, {target} and {current}.
type OperatorMessages struct {
	// Available is the message of Available=True. It may use {version}, the
	// operator's own, and {versions}, the list in the status.
	Available string `json:"available"`
	// Unavailable is the message of Available=False. It may also use {error}.
	Unavailable string `json:"unavailable"`
	// Timeout reports that the {wait} ran out, with its latest {error}.
	Timeout string `json:"timeout"`
	// PoolOutdated says that a required pool has no config of this release, and {why}.
	PoolOutdated string `json:"poolOutdated"`
	// PoolDegraded says that a pool is Degraded.
	PoolDegraded string `json:"poolDegraded"`
	// PoolNotReady says that a required pool is not Updated.
	PoolNotReady string `json:"poolNotReady"`
	// PoolPaused fails the pass at once when such a pool is paused. If it is
	// empty, the operator waits as for any other.
	PoolPaused string `json:"poolPaused"`
	// PoolUpdating is the summary of a pool that is Updating.
	PoolUpdating string `json:"poolUpdating"`
	// PoolRenderFailed is the summary of a pool that is RenderDegraded, with that
	// condition's quoted {reason} and {message}.
	PoolRenderFailed string `json:"poolRenderFailed"`
	// SummaryAfter says which explanations of an outdated pool are followed by the
	// pool's summary: none, that of an empty status (emptyStatus), or all those
	// about names and controller versions (all).
	SummaryAfter SummaryRule `json:"summaryAfter" jsonschema:"enum=none,enum=emptyStatus,enum=all"`
}

// SummaryRule says which errors about a pool end with its summary.
type SummaryRule string

// The choices of SummaryRule.
const (
	SummaryAfterNone        SummaryRule = "none"
	SummaryAfterEmptyStatus SummaryRule = "emptyStatus"
	SummaryAfterAll         SummaryRule = "all"
)

// ProducerControllers is how the controllers that run producers look after their output.
type ProducerControllers struct {
	// RemoveOutdated deletes a generated MachineConfig that is no longer produced,
	// such as that of a deleted pool, once it bears another controller's version.
	// Otherwise it stays for good, with its old stamp.
	RemoveOutdated bool `json:"removeOutdated"`
}

// RenderController is how the render controller behaves.
type RenderController struct {
	// WaitForTemplates holds every render until the template controller has
	// reported the ControllerConfig completed. Other producers are never waited for.
	WaitForTemplates bool `json:"waitForTemplates"`
	// CheckOperatorVersion refuses a ControllerConfig from another build's operator.
	CheckOperatorVersion bool `json:"checkOperatorVersion"`
	// CheckControllerVersion refuses to render while a selected MachineConfig
	// bears another controller's version.
	CheckControllerVersion bool `json:"checkControllerVersion"`
	// CheckReconcilable refuses a change that the daemon could not apply, so that
	// it degrades the pool's render and reaches no node.
	CheckReconcilable bool `json:"checkReconcilable"`
	// RegenerateDeleted renders anew when a pool's target config has been deleted.
	// Otherwise every render of that pool fails until the config is back.
	RegenerateDeleted bool `json:"regenerateDeleted"`
	// Event announces each new rendered config with an event.
	Event bool `json:"event"`
}

// RolloutController is how the node controller picks nodes and reports on pools.
type RolloutController struct {
	// MasterKeepsCustomNodes leaves a master that a custom pool also selects in the
	// master pool. Otherwise no pool owns it.
	MasterKeepsCustomNodes bool `json:"masterKeepsCustomNodes"`
	// ProtectQuorum caps the master pool's maxUnavailable at the number of members
	// that etcd can lose, which is none for one or two masters.
	ProtectQuorum bool `json:"protectQuorum"`
	// OrderByZone updates nodes by zone, then oldest first. Otherwise they go by name.
	OrderByZone bool `json:"orderByZone"`
	// Taint marks the nodes that still await their turn UpdateInProgress:PreferNoSchedule.
	Taint bool `json:"taint"`
	// TargetLog is logged when a {node} is given its {target}.
	TargetLog string `json:"targetLog"`
	// Event announces the nodes that were picked with an event.
	Event bool `json:"event"`
	// TextInReason puts the texts of a pool's Updated, Updating and RenderDegraded
	// conditions in their reason instead of their message.
	TextInReason bool `json:"textInReason"`
	// ReportPause makes Updating False, with an explanation, while a pool is paused.
	ReportPause bool `json:"reportPause"`
	// RefreshMessages rewrites a pool's condition when only its message changed.
	// Otherwise an old message stays until the status or reason changes.
	RefreshMessages bool `json:"refreshMessages"`
	// DegradedMessage repeats the message of NodeDegraded in Degraded.
	DegradedMessage bool `json:"degradedMessage"`
}
