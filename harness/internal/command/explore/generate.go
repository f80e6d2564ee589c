package explore

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/mcosim/mcosim/harness/internal/scenario"
	"github.com/mcosim/mcosim/internal/mco"
	"github.com/mcosim/mcosim/internal/release"
)

// maxEpisodes keeps runs short: many small runs find more than a few long ones.
const maxEpisodes = 4

// generator draws one trial, of things that the profile says the release has.
type generator struct {
	*rand.Rand
	profile *release.Profile
	trial   trial
	// given has the objects that the user has made and not deleted.
	given    []input
	scaleUps int
	hasInfra bool
}

// generate returns the trial of a run, which depends on nothing but its arguments.
func generate(profile *release.Profile, seed uint64, run, episodes int) trial {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(run))), profile: profile}
	g.install()
	for range g.IntN(episodes + 1) {
		g.episode()
	}
	// A new machine has to reach in one boot what the others reached step by step.
	if g.chance(30) {
		g.add(g.scaleUp())
	}
	return g.trial
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) add(p piece) { g.trial = append(g.trial, p) }

func (g *generator) pool() string { return pick(g, mco.Worker, mco.Worker, mco.Master) }

func (g *generator) install() {
	if platform := pick(g, mco.Platforms()...); platform != mco.Platforms()[0] {
		g.add(piece{class: "platform", text: "platform " + platform, platform: platform})
	}
	for _, field := range g.profile.Installer.Fields {
		if g.chance(20) {
			g.installField(field)
		}
	}
	for range pick(g, 0, 0, 1, 1, 2, 3) {
		pool := g.pool()
		in := g.input(pool)
		g.manifest(in)
		if g.chance(30) {
			g.manifest(g.inputOfKind(mco.KindOf(in.Object).Name(), pool))
		}
	}
	if g.chance(50) {
		order := 1 + g.Uint64N(1<<20)
		g.add(piece{class: "order", text: fmt.Sprintf("simultaneous work in the order of --seed %d", order), order: order})
	}
	if g.chance(15) {
		g.add(g.lateController())
	}
	if g.chance(10) {
		g.add(g.firstBootPowerCut())
	}
}

// manifest gives an object at install. Bootstrap reads in the order of files, and the cluster in that of names.
func (g *generator) manifest(in input) {
	if in.second || !g.admit(in, false) {
		return
	}
	p := in.atInstall()
	// The installer may write a singleton too, and bootstrap stops at a second file that differs.
	if g.chance(40) && in.GetName() != mco.Singleton {
		p = p.inFile(fmt.Sprintf("%s/%02d-%d.yaml", pick(g, "manifests", "openshift"), g.IntN(100), len(g.trial)))
	}
	g.add(p)
}

func (g *generator) installField(field release.InstallField) {
	set := func(value, detail string) piece {
		name := "install-config " + string(field)
		return piece{class: name, text: name + detail, config: fmt.Appendf(nil, `{%q:%s}`, field, value)}
	}
	const proxy = `"httpProxy":"http://proxy.example.com:3128","httpsProxy":"http://proxy.example.com:3128"`
	switch field {
	case release.InstallProxy:
		p := set("{"+proxy+"}", "")
		if noProxy := pick(g, "", "", ".example.org", "192.168.0.0/24,db.example.org", "*"); noProxy != "" {
			plain := p
			p = set(fmt.Sprintf(`{%s,"noProxy":%q}`, proxy, noProxy), ", noProxy "+noProxy)
			p.class, p.simpler = p.class+" with noProxy", []piece{plain}
		}
		g.add(p)
	case release.InstallTrustBundle:
		g.add(set(string(mustJSON(trustBundle)), ""))
	case release.InstallFIPS:
		g.add(set("true", ""))
	case release.InstallContentSources, release.InstallDigestSources:
		// The installer refuses the old and the new way to name mirrors together.
		if field == release.InstallDigestSources || !slices.Contains(g.profile.Installer.Fields, release.InstallDigestSources) {
			g.add(set(`[{"source":"registry.example.com/release","mirrors":["mirror.example.com/release"]}]`, ""))
		}
	case release.InstallFeatureSet:
		if g.admit(featureGate("TechPreviewNoUpgrade"), false) {
			g.add(set(`"TechPreviewNoUpgrade"`, " TechPreviewNoUpgrade"))
		}
	}
}

// admit notes that the user gives an object, unless a real cluster would not have it.
func (g *generator) admit(in input, mayReplace bool) bool {
	i := slices.IndexFunc(g.given, func(other input) bool { return other.ref() == in.ref() })
	if i < 0 {
		g.given = append(g.given, in)
	}
	return i < 0 || mayReplace && !in.final
}

// episode is one change on day 2, with whatever gets in its way.
func (g *generator) episode() {
	pool := g.pool()
	if g.chance(20) {
		limit := pick(g, "2", "3", `"50%"`, `"100%"`, "1")
		g.add(piece{class: "maxUnavailable", text: "set maxUnavailable of " + pool + " to " + limit, steps: patchPool(pool, `"maxUnavailable":`+limit)})
	}
	if g.chance(20) {
		g.add(g.delay(pool))
	}
	if g.chance(45) {
		g.add(g.fault(pool))
	}
	change := g.change(pool)
	change.changes = true
	g.add(change)
	if g.chance(30) {
		g.add(g.overlap())
	}
}

func (g *generator) change(pool string) piece {
	removable := slices.DeleteFunc(slices.Clone(g.given), func(in input) bool { return in.GetName() == mco.Singleton })
	switch roll := g.IntN(100); {
	case roll < 25 && pool == mco.Worker:
		return g.scaleUp()
	case roll < 40 && len(removable) > 0:
		ref := pick(g, removable...).ref()
		g.given = slices.DeleteFunc(g.given, func(in input) bool { return in.ref() == ref })
		return g.orPlainChange(piece{class: "delete", text: "delete " + string(ref), steps: []scenario.Step{{Delete: ref}}})
	case roll >= 95 && pool == mco.Worker && !g.hasInfra:
		g.hasInfra = true
		return g.orPlainChange(infraPool("worker-2"))
	}
	for {
		if in := g.input(pool); g.admit(in, true) {
			return g.orPlainChange(in.onDay2())
		}
	}
}

func (g *generator) scaleUp() piece {
	name := fmt.Sprintf("worker-new-%d", g.scaleUps)
	g.scaleUps++
	return piece{class: "scale-up", text: "add machine " + name, steps: []scenario.Step{{AddMachine: &scenario.NewMachine{Name: name}}}}
}

// orPlainChange lets a trial that needs just any rollout shrink to the same one.
func (g *generator) orPlainChange(p piece) piece {
	var plain []piece
	for _, pool := range []string{mco.Worker, mco.Master} {
		plain = append(plain, g.machineConfig(pool, "plain", contents{file: "a"}).onDay2())
	}
	p.simpler = append(plain, p.simpler...)
	return p
}

func patchPool(pool, field string) []scenario.Step {
	patch := &scenario.Patch{Object: scenario.Reference("MachineConfigPool/" + pool), Merge: scenario.Raw(`{"spec":{` + field + `}}`)}
	return []scenario.Step{{Patch: patch}}
}

// trustBundle is a self-signed certificate for ca.example.com, whose key was never kept.
const trustBundle = `-----BEGIN CERTIFICATE-----
MIIBSDCB+6ADAgECAhR9qPrFCNeBPXbC8/8Lq0e1EfHyFjAFBgMrZXAwGTEXMBUG
A1UEAwwOY2EuZXhhbXBsZS5jb20wIBcNMjYxMjI1MTIwMjE2WhgPMjEyNjEyMDEx
MjAyMTZaMBkxFzAVBgNVBAMMDmNhLmV4YW1wbGUuY29tMCowBQYDK2VwAyEA+uL7
GZ9x+pgBhcYiE+OG61u7qlAvVgpfmW6m+mwza7yjUzBRMB0GA1UdDgQWBBSFrNSi
L+Gkl0oE+JTdQOoCC7e58zAfBgNVHSMEGDAWgBSFrNSiL+Gkl0oE+JTdQOoCC7e5
8zAPBgNVHRMBAf8EBTADAQH/MAUGAytlcANBAD0jdFVIMWv+9IXkoZvCxMbqlOL5
Fq/N8kIXcQZYfzDDJIEiSODUJLoK0sJqouwiaAnA3bz9j6gVbEA3X/IByAg=
-----END CERTIFICATE-----
`
