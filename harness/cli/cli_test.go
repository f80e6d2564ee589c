package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcosim/mcosim/harness/cli"
	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/must"
	"github.com/mcosim/mcosim/scenarios"
)

const root = "../.."

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"mcosim": func() { os.Exit(cli.Main(scenarios.FS(), os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) {
	repository, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			// Scripts see mcosim alone: none of the host's programs, caches or engines.
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("DOCKER_HOST", "unix://"+env.WorkDir+"/absent.sock")
			env.Setenv("CONTAINER_HOST", "unix://"+env.WorkDir+"/absent.sock")
			env.Setenv("REPO", repository)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "nosecret": noSecret},
	})
}

// exits CODE ARG... runs mcosim and wants that very exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("mcosim", args[1:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exited.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("got exit code %d, want %s", code, args[0])
	}
}

// nosecret FILE... wants the planted secret in none of the files, plain or encoded.
func noSecret(ts *testscript.TestScript, negated bool, files []string) {
	for _, file := range files {
		if leaks := must.Leaks(ts.ReadFile(file)); leaks != negated {
			ts.Fatalf("%s shows the secret: %t", file, leaks)
		}
	}
}

// mcosim runs a command in this process, wants that exit code and returns stdout.
func mcosim(t *testing.T, code int, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if got := cli.Main(scenarios.FS(), args, &stdout, &stderr); got != code {
		t.Fatalf("mcosim %s: got exit code %d, want %d\n%s%s", strings.Join(args, " "), got, code, &stdout, &stderr)
	}
	return stdout.Bytes()
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return value
}

func TestRenderPrintsWhatTheRealRendererDid(t *testing.T) {
	type object = map[string]any
	type vector struct {
		Name             string
		Pool             object
		MachineConfigs   []object
		ControllerConfig map[string]string
		Want             struct {
			RenderedName string
			Spec         object
		}
	}
	type rendered struct {
		Metadata struct{ Name string }
		Spec     object
	}
	for release, image := range map[string]string{"4.6": "osImageURL", "4.20": "baseOSContainerImage"} {
		for _, v := range decode[[]vector](t, readFile(t, root+"/sim/render/testdata/render-"+release+".json")) {
			t.Run(release+"/"+v.Name, func(t *testing.T) {
				var stream bytes.Buffer
				for kind, objects := range map[string][]object{"MachineConfigPool": {v.Pool}, "MachineConfig": v.MachineConfigs} {
					for _, o := range objects {
						o["apiVersion"], o["kind"] = "machineconfiguration.openshift.io/v1", kind
						if err := json.NewEncoder(&stream).Encode(o); err != nil {
							t.Fatal(err)
						}
					}
				}
				pool, _ := v.Pool["metadata"].(object)["name"].(string)
				args := []string{
					"render", "-o", "json", "--show-secrets", "--release", release, "--pool", pool, "--os-image", v.ControllerConfig[image],
					"--extensions-image", v.ControllerConfig["baseOSExtensionsContainerImage"],
					writeFile(t, filepath.Join(t.TempDir(), "in.json"), stream.Bytes()),
				}
				if v.Want.RenderedName == "" {
					mcosim(t, 2, args...)
					return
				}
				// No vector has a cluster's base configs, so no name is a cluster's.
				got := decode[rendered](t, mcosim(t, 4, args...))
				if diff := cmp.Diff(v.Want.Spec, got.Spec); diff != "" || got.Metadata.Name != v.Want.RenderedName {
					t.Errorf("got %s, want %s\n%s", got.Metadata.Name, v.Want.RenderedName, diff)
				}
			})
		}
	}
}

func TestTheFeatureGateBugNeedsItsManifest(t *testing.T) {
	s, err := scenario.Parse("featuregate-day0.yaml", readFile(t, root+"/scenarios/featuregate-day0.yaml"))
	must.Do(t, err)
	s.Install.Manifests = nil
	text, err := scenario.Marshal(s)
	must.Do(t, err)
	dir := t.TempDir()
	file := writeFile(t, filepath.Join(dir, "no-gate.yaml"), text)
	if out := mcosim(t, 1, "run", file, "--variant", "bug", "--backend", "memory", "--artifacts", dir, "-o", "json"); !bytes.Contains(out, []byte(`"outcome": "healthy"`)) {
		t.Errorf("want a healthy install, got %s", out)
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	commands := strings.Fields("check doctor explain explore gate lint list merge new render run schema setup show version")
	help := string(mcosim(t, 0, "--help"))
	for _, command := range commands {
		if !strings.Contains(help, "\n  "+command+" ") || !bytes.Contains(mcosim(t, 0, command, "--help"), []byte("Examples:")) {
			t.Errorf("%s is not listed, or has no examples", command)
		}
	}
}
