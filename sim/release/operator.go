package release

// Operator is how the in-cluster controllers behave.
type Operator struct{}
