// Package fakenode is one machine: a disk, Ignition, first boot, a deployment
// with kernel arguments, a kubelet that registers a Node, and the machine config
// daemon as a list of named steps.
//
// It is exported for compatibility. Package harness is the supported way in.
package fakenode
