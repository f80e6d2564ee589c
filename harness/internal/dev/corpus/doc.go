// Package corpus tests what must hold across all shipped scenarios: that the
// backends agree, that runs repeat, and that nothing leaks.
package corpus
