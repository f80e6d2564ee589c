package release

// Render is how templates, producers and the merge behave.
type Render struct{}
