package mco

import "time"

// Request is one request of a real program to the API server.
type Request struct {
	// From is "operator", "controller" or "server", or the node of a daemon.
	From string
	// Verb and Resource are written as in a role's rule, such as "update" and "nodes/status".
	Verb, Resource, Name string
	Received             time.Time
	// Version is the resource version with which a successful write left the object.
	Version string
}
