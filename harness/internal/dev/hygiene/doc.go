// Package hygiene holds black-box tests of the command line: that a run leaves
// nothing behind, reaches nothing outside, and blames a broken host on the host.
// They read /proc, so they run on Linux only.
package hygiene
