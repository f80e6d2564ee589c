package check

import "testing"

func TestEverySpellingOfARepositoryIsRemote(t *testing.T) {
	for reference, want := range map[string]bool{
		"github.com/a/b?ref=v1": true, "GitHub.com:a/b": true, "git@example.com:a/b": true, "ssh://example.com/a/b": true,
		"git::example.com/a/b": true, "file:///a/b": true, "http:a": true,
		"../base": false, "http.yaml": false, "units/getty@tty1.yaml": false, "apiVersion: v1": false,
	} {
		if remote.MatchString(reference) != want {
			t.Errorf("%s: want %t", reference, want)
		}
	}
}
