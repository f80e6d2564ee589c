// Package bench measures mcosim against its speed targets. Each benchmark
// reports a figure beside its baseline, and their ratio. `make bench` runs them.
package bench
