package sandbox

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
)

// LibrariesAtRunTime returns Libraries, and also those that the binary may open by itself, as a FIPS
// build opens libcrypto. Those are the libraries beside the linked ones whose names the binary contains.
func LibrariesAtRunTime(ctx context.Context, binary string) ([]string, error) {
	linked, err := Libraries(ctx, binary)
	if err != nil || len(linked) == 0 {
		return nil, err
	}
	code, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	loader, files := linked[0], slices.Clone(linked)
	for _, stem := range libraryStems(code) {
		for _, library := range linked[1:] {
			versions, _ := filepath.Glob(filepath.Join(filepath.Dir(library), stem+".so.*"))
			for _, file := range versions {
				if slices.Contains(files, file) {
					continue
				}
				// What cannot be loaded here could not be opened on the host either.
				if needed, err := loadedWith(ctx, loader, file); err == nil {
					files = append(append(files, file), needed...)
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files))), nil
}

// libraryStems finds names such as libcrypto.so, less the suffix. Nothing separates the strings of a Go binary.
func libraryStems(code []byte) (stems []string) {
	const longest = 32
	for before := range bytes.SplitSeq(code, []byte(".so")) {
		before = before[max(0, len(before)-longest):]
		if start := bytes.LastIndex(before, []byte("lib")); start >= 0 && !bytes.ContainsAny(before[start:], `/\*?[`) {
			stems = append(stems, string(before[start:]))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(stems)))
}
