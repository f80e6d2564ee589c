package render

import (
	"bytes"
	"errors"
	"fmt"
	"text/template"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/util/json"
)

const (
	// maxBytes bounds the output and every string made on the way, together.
	maxBytes = 16 << 20
	maxSteps = 200_000
)

var errTooMuch = errors.New("the template does too much work")

// funcMap are functions that one execution adds.
type funcMap = template.FuncMap

// boundedTemplate is safe for concurrent use.
type boundedTemplate struct{ parsed *template.Template }

// parseBounded compiles text. Each execution must supply the extra functions named.
func parseBounded(name, text string, extra ...string) (*boundedTemplate, error) {
	funcs := new(budget).funcs()
	for _, name := range extra {
		funcs[name] = func() string { return "" }
	}
	parsed, err := template.New(name).Option("missingkey=zero").Funcs(funcs).Parse(text)
	if err != nil {
		return nil, err
	}
	if err := meter(parsed.Root); err != nil {
		return nil, fmt.Errorf("template: %s: %w", name, err)
	}
	return &boundedTemplate{parsed}, nil
}

// meter puts a write before every action and in every loop, so that the budget
// sees even a template that prints nothing. It refuses calls, which could recurse.
func meter(list *parse.ListNode) error {
	if list == nil {
		return nil
	}
	step := &parse.TextNode{NodeType: parse.NodeText, Pos: list.Pos}
	metered := []parse.Node{step}
	for _, node := range list.Nodes {
		metered = append(metered, step, node)
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.TemplateNode:
			return errors.New("a template cannot call another")
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		}
		if err := errors.Join(meter(branch.List), meter(branch.ElseList)); err != nil {
			return err
		}
	}
	list.Nodes = metered
	return nil
}

// templateValue decodes JSON into data for Execute. Whole numbers stay integers.
func templateValue(data []byte) (value any, err error) {
	err = json.Unmarshal(data, &value)
	return value, err
}

// Execute returns what the template writes for data, which comes from templateValue.
func (t *boundedTemplate) Execute(data any, extra funcMap) ([]byte, error) {
	own, err := t.parsed.Clone()
	if err != nil {
		return nil, err
	}
	b := new(budget)
	if err := own.Option("missingkey=zero").Funcs(b.funcs()).Funcs(extra).Execute(b, data); err != nil {
		return nil, err
	}
	return b.output.Bytes(), nil
}

// budget collects the output of one execution, and ends it when it has cost too much.
type budget struct {
	output       bytes.Buffer
	bytes, steps int
}

func (b *budget) spend(size int) error {
	b.bytes, b.steps = b.bytes+size, b.steps+1
	if b.bytes > maxBytes || b.steps > maxSteps {
		return errTooMuch
	}
	return nil
}

func (b *budget) Write(data []byte) (int, error) {
	if err := b.spend(len(data)); err != nil {
		return 0, err
	}
	return b.output.Write(data)
}

// made charges for a string that a function has built.
func (b *budget) made(text string) (string, error) { return text, b.spend(len(text)) }
