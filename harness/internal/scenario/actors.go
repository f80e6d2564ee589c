package scenario

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"github.com/mcosim/mcosim/internal/mco"
)

func (c Case) controllers() []string {
	names := mco.Controllers()
	for _, producer := range c.Extras.Producers {
		if !slices.Contains(names, producer.Name) {
			names = append(names, producer.Name)
		}
	}
	return names
}

// MachineNames returns the names of the machines that a pool is installed with.
func MachineNames(pool string, replicas int) []string {
	names := make([]string, replicas)
	for i := range names {
		names[i] = pool + "-" + strconv.Itoa(i)
	}
	return names
}

var roleLabel = regexp.MustCompile(regexp.QuoteMeta(mco.NodeRolePrefix) + `([\w.-]+)`)

// possibleRoles returns every node role that the case speaks of. A check on any
// other would select nothing, and inside never it could not fail.
func (c Case) possibleRoles() []string {
	roles := []string{mco.Master, mco.Worker}
	text, _ := json.Marshal(Setup{Install: c.Install, Steps: c.Steps, Producers: c.Extras.Producers})
	for _, match := range roleLabel.FindAllSubmatch(text, -1) {
		roles = append(roles, string(match[1]))
	}
	for _, step := range c.AllSteps() {
		if step.AddMachine != nil && step.AddMachine.Pool != "" {
			roles = append(roles, step.AddMachine.Pool)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(roles)))
}
