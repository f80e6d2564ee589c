// Package scenarios holds the shipped scenarios, one YAML file per bug.
package scenarios

import (
	"embed"
	"io/fs"
)

//go:embed *.yaml
var files embed.FS

// FS returns the scenario files, each named NAME.yaml.
func FS() fs.FS { return files }
