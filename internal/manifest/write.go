package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// notInYAML are the characters that JSON leaves bare, and that YAML refuses or takes for a line's end.
var notInYAML = regexp.MustCompile(`[\x7f-\x9f\x{feff}\x{fffe}\x{ffff}]`)

// FlowYAML returns a value as JSON that a YAML parser reads back unchanged.
func FlowYAML[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value)
	return notInYAML.ReplaceAllFunc(data, func(bare []byte) []byte {
		r, _ := utf8.DecodeRune(bare)
		return fmt.Appendf(nil, `\u%04x`, r)
	}), err
}

// YAML returns a value as kubectl would print it.
func YAML[T any](value T) ([]byte, error) {
	data, err := FlowYAML(value)
	if err != nil {
		return nil, err
	}
	return yaml.JSONToYAML(data)
}
