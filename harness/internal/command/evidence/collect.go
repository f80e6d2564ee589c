package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/mcosim/mcosim/internal/manifest"
	"github.com/mcosim/mcosim/internal/mco"
)

// maxLooseFiles is the most manifests that are read from a folder of no known layout.
const maxLooseFiles = 1000

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrMixed is wrapped by the refusal of evidence that holds more than one state of a cluster.
var ErrMixed = errors.New("of different clusters or times")

// A collector builds Evidence from the files that it is shown.
type collector struct {
	Evidence
	cluster map[mco.Ref]found
	// bootstrap has the objects of each of the bootstrap host's files.
	bootstrap map[string]mco.Objects
	podNodes  map[string]string
	// used counts the objects and logs that were kept.
	used int
	// gathered counts the files that lie where only a gathering tool puts them.
	gathered int
	// parsed counts the bytes that were read as objects.
	parsed int64
	// mixed is the first sign of two different clusters. It wraps ErrMixed.
	mixed error
}

type found struct {
	object client.Object
	file   string
}

func newCollector() *collector {
	c := &collector{cluster: map[mco.Ref]found{}, bootstrap: map[string]mco.Objects{}, podNodes: map[string]string{}}
	c.Bootstrap.Files = map[mco.Ref]string{}
	c.Bootstrap.Rendered = map[string]*mcfgv1.MachineConfig{}
	c.EndsEarly = map[*mcfgv1.MachineConfig]bool{}
	return c
}

func (c *collector) read(path string) error {
	if path == Stdin {
		return c.readNamed("standard input", os.Stdin)
	}
	walk, err := walkerFor(path)
	if err != nil {
		return err
	}
	if walk == nil {
		return c.readNamedFile(path)
	}
	before, gathered := c.used, c.gathered
	err = walk(c.visitor(path, MaxEntries, locate))
	// Without an API server's objects or a bootstrap host's, these are files that somebody saved.
	if err == nil && c.gathered == gathered {
		err = walk(c.visitor(path, maxLooseFiles, locateLoose))
	}
	if errors.Is(err, errCutShort) && c.used > before {
		c.Unreadable = append(c.Unreadable, fmt.Sprintf("the end of %s: %v", path, err))
		return nil
	} else if errors.Is(err, errCutShort) {
		return fmt.Errorf("%s: %w, or is not a tar archive", path, err)
	}
	return err
}

func locateLoose(name string) location {
	if manifest.HasExtension(strings.TrimSuffix(name, ".gz")) && locate(name).role == unneeded {
		return location{role: given}
	}
	return location{}
}

func (c *collector) readNamedFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return c.readNamed(path, file)
}

// readNamed reads what the user named: objects or, failing that, pasted text.
func (c *collector) readNamed(name string, reader io.Reader) error {
	data, err := readAll(name, reader)
	if err != nil {
		return err
	}
	if isRemoved(data) {
		return fmt.Errorf("%s: OpenShift's CI has removed the contents of this file", name)
	}
	before := c.used
	documents, err := manifest.Parse(manifest.File{Name: name, Data: data})
	if err == nil {
		err = c.keep(location{role: given}, documents)
	}
	if c.used > before {
		return err
	}
	return c.readOther(name, data, documents, err)
}

func (c *collector) visitor(source string, limit int, locate func(string) location) func(entry) error {
	seen, needed := 0, 0
	return func(e entry) error {
		if seen++; seen > MaxEntries {
			return fmt.Errorf("%s: has more than the limit of %d files", source, MaxEntries)
		}
		at := locate(e.name)
		if at.role == unneeded {
			return nil
		}
		if needed++; needed > limit {
			return fmt.Errorf("%s: is no must-gather or log bundle, and has more than %d manifests", source, limit)
		}
		if at.role != daemonLog && !at.isOptional() && e.size > manifest.MaxSize {
			return fmt.Errorf("%s: %s is larger than the limit of %d MiB", source, e.name, manifest.MaxSize>>20)
		}
		if at.isGathered() {
			c.gathered++
		}
		switch err := c.readEntry(e, at); {
		case c.parsed > MaxParsed:
			return fmt.Errorf("%s: holds more than the limit of %d GiB of objects", source, MaxParsed>>30)
		case err == nil || errors.Is(err, manifest.ErrNotManifest) && at.role == given:
		case errors.Is(err, errRemoved) && !at.tellsState():
			c.Removed = append(c.Removed, e.name)
		case at.isOptional():
			c.Notes = append(c.Notes, "left out "+err.Error())
		default:
			c.Unreadable = append(c.Unreadable, err.Error())
		}
		return nil
	}
}

func (c *collector) readEntry(e entry, at location) error {
	reader, err := e.open()
	if err != nil {
		return fmt.Errorf("%s: %w", e.name, err)
	}
	defer reader.Close()
	if at.role == daemonLog {
		log, err := decompressed(reader)
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		c.Logs, c.used = append(c.Logs, readLog(e.name, at.detail, log)), c.used+1
		return nil
	}
	data, err := readAll(e.name, reader)
	c.parsed += int64(len(data))
	switch {
	case err != nil:
		return err
	case isRemoved(data) || strings.HasSuffix(e.name, removedSuffix):
		return fmt.Errorf("%s: %w", e.name, errRemoved)
	case at.role == daemonDiff:
		if c.readText(e.name, textOf(data)) {
			c.used++
		}
		return nil
	}
	documents, dropped, err := parseIntactPart(manifest.File{Name: e.name, Data: data})
	if err != nil {
		return err
	}
	if dropped > 0 {
		damage := fmt.Sprintf("%s is cut short or ends in junk; its last %d bytes were left out", e.name, dropped)
		if at.tellsState() || at.role == given {
			// The lost part may be the one that shows the failure, so this rules out a match.
			c.Unreadable = append(c.Unreadable, damage)
		} else {
			c.Notes = append(c.Notes, damage)
		}
	}
	if at.role == machineAudit && len(documents) == 1 {
		return documents[0].Decode(&c.Audit)
	}
	return c.keep(at, documents)
}

// keep takes in all the documents that it can, and returns the first error.
func (c *collector) keep(at location, documents []manifest.Document) error {
	var first error
	for _, document := range documents {
		// Insights leaves the kind out.
		if document.GVK.Kind == "" && at.role == clusterObjects {
			document.GVK = at.kind().GVK
		}
		if isBystander(document) {
			continue
		}
		if document.GVK.Kind == "Machine" && document.GVK.Group == "machine.openshift.io" {
			c.noteMachine(document)
			continue
		}
		object, err := c.decode(at, document)
		if err != nil {
			first = cmp.Or(first, err)
		} else if object != nil {
			c.place(at, document.File, object, len(documents))
		}
	}
	return first
}

// place puts an object where its role says. Siblings is the number of documents in its file.
func (c *collector) place(at location, file string, object client.Object, siblings int) {
	c.used++
	config, isConfig := object.(*mcfgv1.MachineConfig)
	pod, isPod := object.(*corev1.Pod)
	switch {
	case isPod:
		c.podNodes[pod.Name] = pod.Spec.NodeName
	case at.role == bootstrapInputs:
		c.bootstrap[at.detail] = append(c.bootstrap[at.detail], object)
	case isConfig && at.role == bootstrapOutputs && PoolOf(config.Name) != "":
		c.Bootstrap.Rendered[PoolOf(config.Name)] = config
	case isConfig && at.role == bootstrapOutputs:
		c.Bootstrap.Sources = append(c.Bootstrap.Sources, config)
	case isConfig && (at.role == nodeConfig || at.role == given && siblings <= 2):
		c.Configs = append(c.Configs, Config{config, file, at.role == given || !isGatheredFromNode(file)})
	default:
		c.noteMixedGathers(object, file)
		prefer(c.cluster, object, file)
	}
}

// noteMixedGathers catches two must-gathers that disagree about a pool. Read as
// one, a healthy cluster would hide a broken one.
func (c *collector) noteMixedGathers(object client.Object, file string) {
	const layout = "cluster-scoped-resources/"
	earlier := c.cluster[mco.RefOf(object)]
	a, isPool := earlier.object.(*mcfgv1.MachineConfigPool)
	b, _ := object.(*mcfgv1.MachineConfigPool)
	if !isPool || a.UID == b.UID && a.Spec.Configuration.Name == b.Spec.Configuration.Name && a.Status.DegradedMachineCount == b.Status.DegradedMachineCount {
		return
	}
	first, _, firstIsGather := strings.Cut(earlier.file, layout)
	second, _, secondIsGather := strings.Cut(file, layout)
	if firstIsGather && secondIsGather && c.mixed == nil {
		c.mixed = fmt.Errorf("%s and %s are %w: they disagree about pool %s; name just one", first, second, ErrMixed, a.Name)
	}
}

func isGatheredFromNode(file string) bool {
	return path.Base(path.Dir(path.Dir(file))) == "machine_config_ondisk" || strings.Contains(file, "control-plane/")
}

// prefer keeps, of two copies of an object, the one whose file sorts last. So the
// order of an archive does not matter.
func prefer(objects map[mco.Ref]found, object client.Object, file string) {
	if ref := mco.RefOf(object); file >= objects[ref].file {
		objects[ref] = found{object, file}
	}
}
