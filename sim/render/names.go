package render

import (
	"reflect"
	"text/template/parse"
)

// Names is what the scenario's templates ask for by name.
type Names struct {
	// Fields are the field names, Objects the arguments of get, and Kinds those of all.
	Fields, Objects, Kinds []string
}

// Names returns what the templates and producers ask for. One that does not parse asks for nothing.
func (e Extras) Names() (names Names) {
	var texts []string
	for _, t := range e.Templates {
		texts = append(texts, t.Contents, "{{if "+t.When+"}}{{end}}")
	}
	for _, p := range e.Producers {
		texts = append(texts, p.Template)
	}
	for _, text := range texts {
		if t, err := parseBounded("", text, "all", "get", "shuffle"); err == nil && t.parsed.Tree != nil {
			names.add(t.parsed.Root)
		}
	}
	return names
}

func (n *Names) add(node parse.Node) {
	var children []parse.Node
	switch node := node.(type) {
	case *parse.ListNode:
		children = node.Nodes
	case *parse.IfNode:
		children = branches(node.BranchNode)
	case *parse.WithNode:
		children = branches(node.BranchNode)
	case *parse.RangeNode:
		children = branches(node.BranchNode)
	case *parse.ActionNode:
		children = []parse.Node{node.Pipe}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			children = append(children, command.Args...)
			n.addCall(command.Args)
		}
	case *parse.FieldNode:
		n.Fields = append(n.Fields, node.Ident...)
	case *parse.VariableNode:
		n.Fields = append(n.Fields, node.Ident[1:]...)
	case *parse.ChainNode:
		n.Fields, children = append(n.Fields, node.Field...), []parse.Node{node.Node}
	}
	for _, child := range children {
		n.add(child)
	}
}

func branches(node parse.BranchNode) []parse.Node {
	if node.ElseList == nil {
		return []parse.Node{node.Pipe, node.List}
	}
	return []parse.Node{node.Pipe, node.List, node.ElseList}
}

func (n *Names) addCall(call []parse.Node) {
	literal, isLiteral := call[len(call)-1].(*parse.StringNode)
	switch function := call[0].String(); {
	case function == "index":
		for _, arg := range call {
			if key, isKey := arg.(*parse.StringNode); isKey {
				n.Fields = append(n.Fields, key.Text)
			}
		}
	case function == "get" && isLiteral:
		n.Objects = append(n.Objects, literal.Text)
	case function == "all" && isLiteral:
		n.Kinds = append(n.Kinds, literal.Text)
	case function == "get" || function == "all": // the name is computed, and so may be any
		n.Kinds = append(n.Kinds, "ConfigMap", "Secret")
	}
}

// DataTypes returns the types whose JSON a template or a producer sees, beside the objects that it reads.
func DataTypes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[templateData](), reflect.TypeFor[producerData]()}
}
